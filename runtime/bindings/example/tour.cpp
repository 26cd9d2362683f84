// A tour of the runtime in C++. docs/bindings.md says how to run it.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "abuild.hpp"
#include "items.h"

using namespace abuild::literals;

constexpr ab_id wall_id = "wall.png"_id;

template <class T>
static T must(abuild::result<T> result) {
    if (!result) {
        (void)std::fprintf(stderr, "%s\n", result.error().message.c_str());
        std::exit(1);
    }
    if constexpr (!std::is_void_v<T>) return *std::move(result);
}

static void frame(const abuild::store &store) {
    store.frame_done(store.update());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// Stands for a texture on the GPU.
struct uploaded {
    size_t bytes;
};

static abuild::result<uploaded> upload(const ab_asset &asset) {
    const auto *texture = static_cast<const ab_texture *>(asset.root);
    size_t bytes = 0;
    for (const ab_texture_mip &mip : abuild::span(ab_texture_mips(texture), texture->mips.count)) bytes += mip.texels.count;
    return uploaded{bytes};
}

static void show(const abuild::handle<ab_texture> &wall) {
    const uint8_t *texels = ab_texture_mip_texels(ab_texture_mips(wall.get()), wall.temporary());
    std::printf("wall: %ux%u, red %d, uploaded %zu\n", wall->width, wall->height, texels[0], wall.data<uploaded>()->bytes);
}

static void show(const abuild::handle<game_item> &item) {
    std::printf("item: %s, price %u, rarity %d, notes %s\n", game_item_name(item.get()), item->price, item->rarity,
                game_item_notes(item.get()));
}

static void look_up(const abuild::store &store) {
    ab_entry entry = must(store.find_name("wall"));
    std::printf("found: %s, a %s\n", must(store.find_guid(entry.guid)).name, must(store.find(wall_id)).type);
    std::printf("sounds: %s\n", must(store.list("audio")).at(0).name);
    if (store.load("nothing"_id).error().code == AB_ERROR_NOT_FOUND) std::puts("refused: a missing asset");
    if (!store.load<ab_mesh>(wall_id)) std::puts("refused: a texture as a mesh");
    auto icons = must(store.load<ab_atlas>("icons"_id));
    std::printf("sprite: %s\n", ab_atlas_sprite_name(ab_atlas_find(icons.get(), "wall")));
}

static void ranges(const abuild::store &store) {
    auto head = must(store.read_head<ab_texture>(wall_id));
    ab_range mip = ab_mip_range(head.get(), 1);
    std::vector<uint8_t> now(mip.size), later(mip.size);
    must(store.read_range(wall_id, mip.offset, now));
    must(must(store.read_range_async(wall_id, mip.offset, later)).wait());
    std::printf("mip 1: %zu bytes, red %d and %d\n", now.size(), now[0], later[0]);
}

static void items(const abuild::store &store, const char *old_pak) {
    auto axe = must(store.load<game_item>("axe.json"_id));
    show(axe);
    std::printf("icon: %s\n", axe.reference<ab_texture>(axe->icon).entry()->name);
    auto mine = must(abuild::instance<game_item>::create(axe)), yours = must(abuild::instance<game_item>::create(axe));
    *game_item_charges(mine.get(), mine.dynamic()) -= 1;
    std::printf("charges: %d and %d\n", *game_item_charges(mine.get(), mine.dynamic()), *game_item_charges(yours.get(), yours.dynamic()));

    // This pak has the axe as version 1, which is migrated.
    ab_mount_options options = {};
    options.priority = 1;
    ab_mount_id old = must(store.mount(old_pak, options));
    must(axe.refresh());
    must(store.unmount(old));
    show(axe);
}

static void sound(const abuild::store &store) {
    abuild::handle<ab_audio> beep;
    must(store.load_then<ab_audio>("beep.wav"_id, [&](auto loaded) { beep = must(std::move(loaded)); }));
    while (!beep) frame(store);
    std::array<int16_t, 1024> samples = {};
    size_t frames = abuild::decode(beep.get(), 0, samples);
    std::printf("beep: %zu frames from %d\n", frames, samples[0]);

    std::vector<uint8_t> block(beep->block_bytes);
    must(store.read_range("beep.wav"_id, ab_audio_range(beep.get()).offset, block));
    std::array<int16_t, 4> streamed = {};
    frames = abuild::decode_adpcm(block, beep->channels, 0, streamed);
    std::printf("streamed: %zu frames from %d\n", frames, streamed[0]);
}

static void animate(const abuild::store &store) {
    auto rig = must(must(store.load_async<ab_skeleton>("arm.gltf#skeleton/Rig"_id)).wait());
    auto reach = must(store.load<ab_clip>("arm.gltf#clip/Reach"_id));
    std::vector<ab_transform> pose(rig->bones.count);
    std::vector<ab_matrix> bones(rig->bones.count), joints(rig->joints.count);
    if (abuild::pose(rig.get(), reach.get(), 0.5F, pose) && abuild::matrices(rig.get(), pose, bones) &&
        abuild::palette(rig.get(), bones, joints)) {
        std::printf("hand: %g %g\n", joints[1].m[12], joints[1].m[13]);
    }
    float place[3] = {};
    abuild::sample(ab_clip_find(reach.get(), ab_skeleton_bones(rig.get())->id, AB_TRACK_PROPERTY_TRANSLATION), 0.25F, place);
    std::printf("shoulder: %g\n", place[0]);
}

static void stream(const abuild::store &store) {
    abuild::streamer::listener hears;
    hears.on_arrive = [&](const ab_cell &cell) {
        auto prefab = abuild::handle<ab_prefab>::retain(store.raw(), cell.entities);
        auto item = abuild::view<game_item>::component(*ab_prefab_nodes(prefab.get()));
        std::printf("arrived: %d %d, with %s\n", cell.x, cell.z, item ? game_item_name(item->get()) : "nothing");
    };
    hears.on_leave = [](const ab_cell &cell) {
        if (cell.x == 0) std::printf("left: %d %d\n", cell.x, cell.z);
    };
    auto streamer = must(abuild::streamer::create(must(store.load<ab_level>("world.json"_id)), hears));
    for (float x : {5.0F, 105.0F}) {
        must(streamer.move(x, 5, 1));
        must(streamer.wait());
    }
    std::printf("cells: %zu, and %zu pending\n", streamer.cells().size(), streamer.pending());
}

static void reload(abuild::store &store, const char *file, const abuild::handle<ab_texture> &wall) {
    bool changed = false;
    ab_reload_options options = {};
    options.file = file;
    abuild::reload_listener hears;
    hears.on_change = [&](const ab_change &change) { changed |= change.id == wall_id && change.kind == AB_CHANGE_REPLACED; };
    must(store.connect(options, hears));
    while (!changed) frame(store);
    store.disconnect();
    show(wall);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        (void)std::fputs("usage: tour GAME.pak OLD.pak [RELOAD.txt]\n", stderr);
        return 2;
    }
    auto store = must(abuild::store::create());
    must(store.register_type<game_item>());
    must(store.register_hooks<uploaded>("texture", {upload, nullptr, nullptr}));
    must(store.mount(argv[1]));
    {
        auto wall = must(store.load<ab_texture>(wall_id));
        must(wall.drop_temporary());
        must(wall.restore_temporary());
        show(wall);
        look_up(store);
        ranges(store);
        items(store, argv[2]);
        sound(store);
        animate(store);
        stream(store);
        if (argc > 3) reload(store, argv[3], wall);
    }
    frame(store);
    store.collect();
    std::printf("still loaded: %llu bytes\n", static_cast<unsigned long long>(store.loaded_size()));
}
