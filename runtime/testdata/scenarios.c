/* scenarios NAME PAK... runs one scenario as a game would. paks_test.go makes the
 * paks. */
#include "heap.h"

typedef struct game {
    heap heap;
    size_t errors;
    ab_store *store;
} game;

static void hear(void *user, ab_log_level level, const char *message) {
    EXPECT(message[0] != 0);
    ((game *)user)->errors += level == AB_LOG_ERROR;
}

static ab_result create(game *g) {
    ab_settings settings = heap_settings(&g->heap);
    settings.log = hear;
    settings.verify_checksums = 1;
    return ab_store_create(&settings, &g->store);
}

static ab_handle load(ab_store *store, const char *name) {
    ab_handle handle;
    OK(store, ab_load(store, ab_id_of(name), &handle));
    return handle;
}

static int holds(ab_store *store, ab_handle handle, const char *text) {
    size_t size;
    const void *bytes = ab_bytes(store, handle, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static void check_texture(const ab_texture *texture) {
    EXPECT(texture && texture->format == AB_TEXTURE_FORMAT_RGBA8 && texture->width == 16 && texture->height == 8);
    const void *temporary = ab_section_of(texture, AB_SECTION_TEMPORARY);
    const ab_texture_mip *mips = ab_texture_mips(texture);
    const uint8_t *texel = ab_texture_mip_texels(&mips[0], temporary);
    EXPECT(texture->mips.count == 5 && mips[4].width == 1 && ab_texture_mip_texels(&mips[4], temporary) == temporary);
    EXPECT((uintptr_t)texel % 16 == 0 && mips[0].texels.count == 16 * 8 * 4);
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 16; x++, texel += 4) {
            EXPECT(texel[0] == 16 * x && texel[1] == 32 * y && texel[2] == 7 && texel[3] == 255);
        }
    }
}

static void check_mesh(const ab_mesh *mesh) {
    static const float corners[6][3] = {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {0, 3, 0}, {2, 0, 0}, {2, 3, 0.5f}};
    EXPECT(mesh && mesh->submeshes.count == 1 && mesh->bounds.high[1] == 3);
    const void *temporary = ab_section_of(mesh, AB_SECTION_TEMPORARY);
    const ab_submesh *submesh = ab_mesh_submeshes(mesh);
    const ab_vertex_attribute *position = ab_submesh_attributes(submesh);
    EXPECT(position->semantic == AB_VERTEX_SEMANTIC_POSITION && position->component == AB_VERTEX_COMPONENT_FLOAT32);
    EXPECT(submesh->index_format == AB_INDEX_FORMAT_UINT16 && ab_submesh_lods(submesh)->index_count == 6);
    const uint16_t *indices = (const uint16_t *)(ab_mesh_indices(mesh, temporary) + submesh->index_offset);
    for (int i = 0; i < 6; i++) {
        const float *p = (const float *)(ab_mesh_vertices(mesh, temporary) + position->offset + (size_t)indices[i] * position->stride);
        EXPECT(indices[i] < submesh->vertex_count);
        EXPECT(p[0] == corners[i][0] && p[1] == corners[i][1] && p[2] == corners[i][2]);
    }
}

/* Follows a prefab down to its mesh's vertices and its texture's texels. */
static void values(ab_store *store) {
    ab_handle prefab = load(store, "quad.gltf");
    const ab_prefab_node *node = ab_prefab_nodes(ab_get_prefab(store, prefab));
    ab_handle mesh = ab_reference(store, prefab, node->mesh);
    EXPECT(strcmp(ab_prefab_node_name(node), "Wall") == 0 && !ab_get_texture(store, mesh));
    check_mesh(ab_get_mesh(store, mesh));
    ab_handle material = ab_reference(store, mesh, ab_mesh_submeshes(ab_get_mesh(store, mesh))->material);
    const ab_material *paint = ab_get_material(store, material);
    EXPECT(paint && paint->roughness == 0.25f);
    check_texture(ab_get_texture(store, ab_reference(store, material, ab_material_textures(paint)->texture)));
    const ab_audio *audio = ab_get_audio(store, load(store, "beep.wav"));
    EXPECT(audio && audio->frames == 3 && ab_audio_samples(audio)[2] == -300);
}

static void in_place(ab_store *store, const heap *h) {
    load(store, "empty");
    size_t before = heap_calls(h);
    values(store);
    EXPECT(heap_calls(h) == before);
}

static void look_up(ab_store *store) {
    ab_guid guid;
    ab_entry entry;
    ab_handle handle;
    EXPECT(ab_id_of("a") == UINT64_C(0xaf63dc4c8601ec8c));
    EXPECT(ab_guid_parse("0123", &guid) == AB_ERROR_ARGUMENT);
    EXPECT(ab_guid_parse("000102030405060708090a0b0c0d0E0F0", &guid) == AB_ERROR_ARGUMENT);
    OK(store, ab_guid_parse("000102030405060708090a0b0c0d0E0F", &guid));
    OK(store, ab_find_guid(store, guid, &entry));
    EXPECT(entry.id == ab_id_of("wall.png") && strcmp(entry.type, "texture") == 0);
    EXPECT(!entry.name || strcmp(entry.name, "wall.png") == 0);
    guid.bytes[15]++;
    EXPECT(ab_find_guid(store, guid, &entry) == AB_ERROR_NOT_FOUND);
    EXPECT(ab_find(store, ab_id_of("Wall.png"), &entry) == AB_ERROR_NOT_FOUND);
    EXPECT(ab_load(store, 1, &handle) == AB_ERROR_NOT_FOUND && !ab_bytes(store, handle, NULL));
    EXPECT(ab_load(store, 1, NULL) == AB_ERROR_ARGUMENT && ab_mount(NULL, "x", 0) == AB_ERROR_ARGUMENT);
    EXPECT(holds(store, load(store, "empty"), ""));
    handle = load(store, "studio");
    EXPECT(holds(store, handle, "a studio's own mesh") && !ab_get_mesh(store, handle));
}

/* ping and pong refer to each other, and ping lazily to far. */
static void lifetime(ab_store *store) {
    ab_id id;
    ab_reference_mode mode;
    ab_handle ping = load(store, "ping"), pong = ab_reference(store, ping, 0);
    EXPECT(holds(store, pong, "pong") && holds(store, ab_reference(store, pong, 0), "ping"));
    EXPECT(!ab_bytes(store, ab_reference(store, ping, 1), NULL));
    OK(store, ab_reference_id(store, ping, 1, &id, &mode));
    EXPECT(id == ab_id_of("far") && mode == AB_REFERENCE_LAZY);
    OK(store, ab_reference_id(store, ping, 2, &id, &mode));
    EXPECT(id == ab_id_of("next level") && mode == AB_REFERENCE_EXTERNAL);
    EXPECT(ab_reference_id(store, ping, AB_NO_SLOT, &id, NULL) == AB_ERROR_NOT_FOUND);

    OK(store, ab_release(store, load(store, "far")));
    EXPECT(holds(store, ab_reference(store, ping, 1), "far") && ab_collect(store) == 1);
    EXPECT(ab_release(store, pong) == AB_ERROR_ARGUMENT);
    load(store, "ping");
    OK(store, ab_release(store, ping));
    EXPECT(ab_collect(store) == 0);
    OK(store, ab_release(store, ping));
    EXPECT(holds(store, ping, "ping") && ab_collect(store) == 2);

    ab_handle reused = load(store, "far");
    EXPECT(reused.index == ping.index || reused.index == pong.index);
    EXPECT(!ab_bytes(store, ping, NULL) && !ab_bytes(store, pong, NULL) && !ab_entry_of(store, ping));
    EXPECT(ab_release(store, ping) == AB_ERROR_ARGUMENT && !ab_bytes(store, (ab_handle){0, 0}, NULL));
    EXPECT(ab_load(store, ab_id_of("needs a base"), &ping) == AB_ERROR_MISSING_BASE && ab_collect(store) == 0);
}

/* Entry n has n % 2100 bytes, which tries each path of the hash, and refers to
 * entry n+1. */
static void chain(ab_store *store) {
    ab_handle first = load(store, "0"), at = first;
    size_t length = 0, size;
    for (; ab_bytes(store, at, &size); at = ab_reference(store, at, 0)) EXPECT(size == length++ % 2100);
    EXPECT(length == 20000 && ab_collect(store) == 0);
    load(store, "15000");
    OK(store, ab_release(store, first));
    EXPECT(ab_collect(store) == 15000);
}

static void print(ab_store *store, const char *name) {
    size_t size;
    const void *bytes = ab_bytes(store, load(store, name), &size);
    EXPECT(fwrite(bytes, 1, size, stdout) == size);
}

/* Whichever allocation fails, that call fails, is logged once, and can be made again. */
static void starve(heap *h, void *path) {
    game g = {.heap = *h};
    ab_handle handle;
    RETRY(&g.heap, create(&g));
    RETRY(&g.heap, ab_mount(g.store, path, 0));
    RETRY(&g.heap, ab_load(g.store, ab_id_of("quad.gltf"), &handle));
    RETRY(&g.heap, ab_load(g.store, ab_id_of("beep.wav"), &handle));
    values(g.store);
    ab_store_destroy(g.store);
    *h = g.heap;
    EXPECT(g.errors == (size_t)heap_failed(h));
}

static void play(const char *scenario, char **paths) {
    game g = {.errors = 0};
    EXPECT(create(&g) == AB_OK);
    ab_store *store = g.store;
    /* A path may follow its priority and an equals sign. */
    for (const char *path; (path = *paths) != NULL; paths++) {
        OK(store, path[1] == '=' ? ab_mount(store, path + 2, path[0] - '0') : ab_mount(store, path, 0));
    }
    if (strcmp(scenario, "values") == 0) values(store);
    else if (strcmp(scenario, "in_place") == 0) in_place(store, &g.heap);
    else if (strcmp(scenario, "look_up") == 0) look_up(store);
    else if (strcmp(scenario, "lifetime") == 0) lifetime(store);
    else if (strcmp(scenario, "chain") == 0) chain(store);
    else print(store, scenario);
    ab_store_destroy(store);
    EXPECT(heap_live(&g.heap) == 0);
}

int main(int argc, char **argv) {
    EXPECT(argc > 2);
    if (strcmp(argv[1], "world") != 0) {
        play(argv[1], argv + 2);
        return 0;
    }
    play("values", argv + 2);
    play("look_up", argv + 2);
    play("lifetime", argv + 2);
    heap_starve(starve, argv[2]);
    return 0;
}
