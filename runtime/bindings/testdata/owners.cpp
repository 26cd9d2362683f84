// What the tour leaves out of abuild.hpp. It runs in the cooked example's folder, under sanitizers.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "abuild.hpp"
#include "items.h"

#define EXPECT(condition) ((condition) ? (void)0 : ((void)std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)))

using namespace abuild::literals;

static_assert(""_id == 0xcbf29ce484222325u && "a"_id == 0xaf63dc4c8601ec8cu, "the values of FNV-1a");
static_assert(!std::is_convertible_v<abuild::handle<ab_mesh>, abuild::handle<ab_texture>>);
static_assert(!std::is_convertible_v<abuild::handle<>, abuild::handle<ab_texture>>);
static_assert(!std::is_copy_constructible_v<abuild::store> && !std::is_copy_constructible_v<abuild::view<ab_mesh>>);

constexpr const char *pak = "abuild-out/linux/game.pak";

static void holds(const abuild::store &store) {
    EXPECT("größe/剣.png"_id == ab_id_of("größe/剣.png") && !abuild::parse_guid("12"));
    EXPECT(store.load<ab_audio>("wall.png"_id).error().message == "wall.png is of type texture, and not audio");
    EXPECT(store.load<game_item>("axe.json"_id).error().message.find("register item") != std::string::npos);
    store.collect();
    EXPECT(store.loaded_size() == 0);

    abuild::handle<> any = *store.load<ab_texture>("wall.png"_id);
    abuild::handle<ab_texture> copy = any.as<ab_texture>(), moved = copy;
    EXPECT(!any.as<ab_mesh>() && any == copy && !any.reference_id(0));
    copy = std::move(moved);
    any = {};
    EXPECT(store.collect() == 0 && copy->width == 64 && any != copy);
    EXPECT(abuild::view<ab_texture>::open(copy.bytes())->get() == copy.get());
    EXPECT(!abuild::view<ab_mesh>::open(copy.bytes()) && !store.read_head<ab_mesh>("wall.png"_id));
    copy = {};
    EXPECT(store.trim(0) == 1 && !copy.get() && !copy.refresh());
}

static void requests(const abuild::store &store) {
    auto token = std::make_shared<int>(0);
    abuild::ticket ticket = *store.load_then("wall.png"_id, [token](auto) { EXPECT(false); });
    ticket.prioritize(1);
    EXPECT(ticket.cancel() && !ticket.cancel() && token.use_count() == 1);

    uint8_t magic[4] = {};
    ticket = *store.read_range_then("wall.png"_id, 0, magic, [token](const abuild::result<> &read) { *token = read ? 1 : 2; });
    while (*token == 0) store.update();
    EXPECT(*token == 1 && magic[0] != 0 && !ticket.cancel() && token.use_count() == 1);

    auto request = *store.load_async<ab_texture>("nothing"_id);
    std::optional<abuild::result<abuild::handle<ab_texture>>> ended;
    while (!ended) ended = request.poll();
    EXPECT(ended->error().code == AB_ERROR_NOT_FOUND && !request.wait());
    EXPECT(store.load_async("wall.png"_id));
    EXPECT(store.load_then("beep.wav"_id, [](auto loaded) { EXPECT(loaded.error().code == AB_ERROR_CANCELLED); }));
}

static void hooks() {
    auto alive = std::make_shared<int>(0);
    using kept = std::shared_ptr<int>;
    {
        auto store = *abuild::store::create();
        auto load = [&](const ab_asset &) -> abuild::result<kept> { return alive; };
        auto reload = [](const ab_asset &, kept &data) -> abuild::result<> {
            *data += 1;
            return {};
        };
        EXPECT(store.register_hooks<kept>("texture", {load, reload, nullptr}));
        EXPECT(store.register_hooks<kept>("item", {load, nullptr, [](const ab_asset &, kept &data) { *data += 10; }}));
        auto refuse = [](const ab_asset &) -> abuild::result<int> { return abuild::error{AB_ERROR_MEMORY, ""}; };
        EXPECT(store.register_hooks<int>("audio", {refuse, nullptr, nullptr}));

        int descriptor = open(pak, O_RDONLY);
        EXPECT(store.mount_descriptor(descriptor, {0, 0}) && close(descriptor) == 0);
        EXPECT(store.load("beep.wav"_id).error().code == AB_ERROR_MEMORY);
        auto axe = *store.load("axe.json"_id), wall = *store.load("wall.png"_id);
        EXPECT(wall.data<kept>() && !wall.data<int>() && alive.use_count() == 3);
        EXPECT(store.mount("repainted.pak") && store.find_mount("repainted.pak") && wall.refresh() && *alive == 11);
    }
    EXPECT(alive.use_count() == 1);
}

int main() {
    std::ifstream file(pak, std::ios::binary);
    const std::vector<uint8_t> bytes{std::istreambuf_iterator<char>(file), {}};
    auto store = *abuild::store::create();
    EXPECT(store.mount_memory(bytes) && store.reload_state() == AB_RELOAD_OFF);
    holds(store);
    requests(store);
    hooks();
}
