/* lifetimes COMPRESSION OLD NEW tries hooks, the budget, sections and reloads. */
#include "stores.h"

static ab_result on_load(void *user, ab_asset *asset) {
    game *g = user;
    ab_handle first = ab_reference(g->store, asset->handle, 0);
    if (strcmp(asset->entry->name, "cursed") == 0) return AB_ERROR_UNSUPPORTED;
    if (strcmp(asset->entry->name, "tree") == 0) EXPECT(ab_data_of(g->store, first));
    EXPECT(!asset->data && !asset->root && ab_refresh(g->store, asset->handle) == AB_ERROR_ARGUMENT);
    tell(g, "+", asset->bytes, asset->size);
    asset->data = malloc(1);
    return AB_OK;
}

static void on_unload(void *user, const ab_asset *asset) {
    game *g = user;
    if (strcmp(asset->entry->name, "tree") == 0) EXPECT(ab_data_of(g->store, ab_reference(g->store, asset->handle, 0)));
    EXPECT(asset->data);
    tell(g, "-", asset->bytes, asset->size);
    free(asset->data);
}

static ab_result on_reload(void *user, ab_asset *asset, const ab_asset *old) {
    EXPECT(asset->data == old->data && ab_bytes(((game *)user)->store, asset->handle, NULL) == asset->bytes);
    tell(user, "<", old->bytes, old->size);
    tell(user, ">", asset->bytes, asset->size);
    return AB_OK;
}

static void on_reference(void *user, ab_asset *asset) { tell(user, "~", asset->bytes, asset->size); }

static ab_store *open_hooked(game *g, const char *pak, int reloads) {
    ab_hooks hooks = {on_load, reloads ? on_reload : NULL, on_reference, on_unload, g};
    OK(g->store, ab_register_hooks(open_game(g, pak), "raw", &hooks));
    return g->store;
}

static void hooks_in_order(const char *pak) {
    game g;
    ab_handle handle;
    ab_request request;
    ab_store *store = open_hooked(&g, pak, 1);
    EXPECT(ab_register_hooks(store, "raw", &(ab_hooks){0}) == AB_ERROR_ARGUMENT);
    handle = load(store, "level");
    TOLD(&g, "+bark +tree +level ");
    OK(store, ab_release(store, load(store, "tree")));
    OK(store, ab_release(store, handle));
    EXPECT(ab_collect(store) == 3 && !ab_data_of(store, handle));
    TOLD(&g, "-level -tree -bark ");

    EXPECT(ab_load(store, ab_id_of("haunted"), &handle) == AB_ERROR_UNSUPPORTED && says(store, "cursed was refused"));
    TOLD(&g, "+bark -bark ");
    OK(store, ab_load_async(store, ab_id_of("haunted"), NULL, &request));
    EXPECT(ab_wait(store, request, &handle) == AB_ERROR_UNSUPPORTED && ab_loaded_size(store) == 0);
    TOLD(&g, "+bark -bark ");

    ab_handle ping = load(store, "ping");
    TOLD(&g, "+pong +ping ");
    OK(store, ab_load_async(store, ab_id_of("far"), NULL, &request));
    run_jobs(&g, 2);
    TOLD(&g, "");
    EXPECT(!ab_bytes(store, ab_reference(store, ping, 1), NULL));
    OK(store, ab_poll(store, request, &handle));
    EXPECT(holds(store, ab_reference(store, ping, 1), "far"));
    TOLD(&g, "+far ");
    load(store, "wall.png");
    EXPECT(ab_register_hooks(store, "texture", &(ab_hooks){0}) == AB_ERROR_ARGUMENT && says(store, "wall.png is loaded"));
    close_game(&g);
}

/* ping's hook loads its lazy reference, and the pong that refers back to it. */
static ab_result load_more(void *user, ab_asset *asset) {
    game *g = user;
    tell(g, "+", asset->bytes, asset->size);
    if (strcmp(asset->entry->name, "ping") != 0) return AB_OK;
    load(g->store, "far");
    OK(g->store, ab_release(g->store, load(g->store, "pong")));
    EXPECT(ab_collect(g->store) == 0 && ab_update(g->store) == 0);
    return AB_OK;
}

static void release_more(void *user, const ab_asset *asset) {
    ab_store *store = ((game *)user)->store;
    if (strcmp(asset->entry->name, "ping") == 0) OK(store, ab_release(store, ab_reference(store, asset->handle, 1)));
}

static void hooks_call_back(const char *pak) {
    game g;
    ab_store *store = open_game(&g, pak);
    OK(store, ab_register_hooks(store, "raw", &(ab_hooks){.load = load_more, .unload = release_more, .user = &g}));
    OK(store, ab_release(store, load(store, "pong")));
    TOLD(&g, "+ping +far +pong ");
    EXPECT(ab_collect(store) == 2);
    EXPECT(ab_collect(store) == 1);
    load(store, "ping");
    close_game(&g);
}

static void let_bark_go(void *user, const ab_asset *asset) {
    game *g = user;
    if (strcmp(asset->entry->name, "level") == 0) {
        OK(g->store, ab_release(g->store, ab_reference(g->store, ab_reference(g->store, asset->handle, 0), 0)));
        EXPECT(ab_collect(g->store) == 0);
    }
    tell(g, "-", asset->bytes, asset->size);
}

static void connect_too_late(void *user, const ab_completion *done) {
    EXPECT(done->result == AB_ERROR_CANCELLED);
    EXPECT(ab_reload_connect(((game *)user)->store, &(ab_reload_options){.file = "no such file"}) == AB_ERROR_CANCELLED);
    tell(user, "late", "", 0);
}

static void hooks_at_the_end(const char *pak) {
    game g;
    ab_store *store = open_game(&g, pak);
    OK(store, ab_register_hooks(store, "raw", &(ab_hooks){.unload = let_bark_go, .user = &g}));
    load(store, "bark");
    OK(store, ab_release(store, load(store, "level")));
    EXPECT(ab_collect(store) == 2);
    EXPECT(ab_collect(store) == 1);
    TOLD(&g, "-level -tree -bark ");
    OK(store, ab_load_async(store, ab_id_of("bark"), &(ab_request_options){.on_done = connect_too_late, .user = &g}, NULL));
    close_game(&g);
    TOLD(&g, "late ");
}

/* Each leaf has 8 bytes, and level with its references 13. */
static void budget(const char *pak) {
    game g;
    ab_store *store = open_with(&g, (ab_settings){.memory_budget = 30}, pak);
    ab_handle level = load(store, "level"), a = load(store, "leaf 001"), b = load(store, "leaf 002"), c = load(store, "leaf 003");
    ab_handle bark = ab_reference(store, ab_reference(store, level, 0), 0);
    ab_update(store);
    EXPECT(ab_loaded_size(store) == 37);
    OK(store, ab_release(store, a));
    OK(store, ab_release(store, level));
    OK(store, ab_release(store, b));
    OK(store, ab_release(store, load(store, "leaf 001")));
    OK(store, ab_retain(store, bark));
    ab_update(store);
    EXPECT(ab_loaded_size(store) == 28 && !ab_bytes(store, level, NULL) && ab_retain(store, level) == AB_ERROR_ARGUMENT);
    EXPECT(ab_trim(store, 28) == 0 && ab_trim(store, 27) == 1 && !ab_bytes(store, b, NULL) && ab_bytes(store, a, NULL));
    EXPECT(ab_trim(store, 0) == 1 && holds(store, c, "leaf 003") && holds(store, bark, "bark"));
    OK(store, ab_release(store, load(store, "ping")));
    EXPECT(ab_trim(store, 19) == 2);

    ab_handle leaves[300];
    OK(store, ab_release(store, c));
    ab_handle forest = load(store, "forest");
    for (int i = 0; i < 300; i++) OK(store, ab_retain(store, leaves[i] = ab_reference(store, forest, (ab_slot)(i * 77 % 300))));
    OK(store, ab_release(store, forest));
    for (int i = 0; i < 300; i++) OK(store, ab_release(store, leaves[i]));
    EXPECT(ab_trim(store, 4 + 8 * 100) == 201);
    for (int i = 0; i < 300; i++) EXPECT((ab_bytes(store, leaves[i], NULL) != NULL) == (i >= 200));
    close_game(&g);
}

static void reloads(const char *old, const char *new) {
    game g;
    ab_store *store = open_hooked(&g, old, 1);
    ab_handle level = load(store, "level"), tree = ab_reference(store, level, 0), bark = ab_reference(store, tree, 0);
    const char *before = ab_bytes(store, tree, NULL);
    uint64_t frame = ab_update(store);
    g.story[0] = 0;
    OK(store, ab_mount(store, new, 1));
    OK(store, ab_refresh(store, bark));
    TOLD(&g, "<bark >bark2 ~tree ~level ");
    OK(store, ab_refresh(store, tree));
    TOLD(&g, "+moss <tree >tree2 ~level ");
    EXPECT(holds(store, tree, "tree2") && holds(store, ab_reference(store, tree, 0), "moss"));
    ab_frame_done(store, frame - 1);
    EXPECT(ab_collect(store) == 0 && memcmp(before, "tree", 4) == 0);
    ab_frame_done(store, frame);
    EXPECT(ab_collect(store) == 1 && ab_loaded_size(store) == 14);
    TOLD(&g, "-bark2 ");
    close_game(&g);

    store = open_hooked(&g, old, 0);
    ab_handle ping = load(store, "ping"), lazy = load(store, "far");
    OK(store, ab_mount(store, new, 1));
    g.story[0] = 0;
    OK(store, ab_refresh(store, lazy));
    EXPECT(strstr(g.story, "-far +far2 ") && strstr(g.story, "~ping") && strstr(g.story, "~pong") && holds(store, ping, "ping"));
    close_game(&g);
}

static void bad_reloads(const char *old, const char *new) {
    game g;
    ab_store *store = open_game(&g, old);
    ab_handle wall = load(store, "wall.png"), pong = load(store, "pong"), empty = load(store, "empty");
    const ab_texture *texture = ab_get_texture(store, wall);
    OK(store, ab_mount(store, new, 1));
    EXPECT(ab_refresh(store, wall) == AB_ERROR_DAMAGED && ab_get_texture(store, wall) == texture && texture->width == 16);
    EXPECT(ab_refresh(store, pong) == AB_ERROR_MISSING_BASE && says(store, "pong needs gone") && holds(store, pong, "pong"));
    EXPECT(ab_refresh(store, empty) == AB_ERROR_UNSUPPORTED && says(store, "from raw to script"));
    EXPECT(ab_refresh(store, (ab_handle){0, 0}) == AB_ERROR_ARGUMENT);
    close_game(&g);
}

static ab_result refuse_tree2(void *user, ab_asset *asset) {
    if (holds(((game *)user)->store, asset->handle, "tree2")) return AB_ERROR_DAMAGED;
    tell(user, "+", asset->bytes, asset->size);
    asset->data = malloc(1);
    return AB_OK;
}

static ab_result upload_counter(void *user, ab_asset *asset) {
    if (*(const uint32_t *)asset->root != 1) return AB_ERROR_VERSION;
    EXPECT(is_pattern(ab_section_of(asset->root, AB_SECTION_TEMPORARY), 0, TEMPORARY_SIZE));
    asset->data = user;
    return ab_drop_temporary(user, asset->handle);
}

static void reloads_that_hooks_refuse(const char *old, const char *new) {
    game g;
    ab_store *store = open_game(&g, old);
    OK(store, ab_register_type(store, counter_type()));
    OK(store, ab_register_hooks(store, "raw", &(ab_hooks){refuse_tree2, NULL, on_reference, on_unload, &g}));
    OK(store, ab_register_hooks(store, "counter", &(ab_hooks){.load = upload_counter, .user = store}));
    ab_handle tree = ab_reference(store, load(store, "level"), 0), counter = load(store, "counter");
    uint64_t size = ab_loaded_size(store);
    OK(store, ab_mount(store, new, 1));
    g.story[0] = 0;
    EXPECT(ab_refresh(store, tree) == AB_ERROR_DAMAGED);
    TOLD(&g, "+moss -tree +tree ~level ");
    EXPECT(holds(store, tree, "tree") && ab_data_of(store, tree) && holds(store, ab_reference(store, tree, 0), "bark"));
    EXPECT(ab_refresh(store, counter) == AB_ERROR_VERSION && says(store, "counter was refused by its load hook"));
    EXPECT(ab_data_of(store, counter) == store && *(const uint32_t *)ab_get(store, counter, counter_type()->magic) == 1);
    ab_frame_done(store, ab_update(store));
    EXPECT(ab_collect(store) == 1 && ab_loaded_size(store) == size);
    close_game(&g);
}

static ab_result refuse_reload(void *user, ab_asset *asset, const ab_asset *old) {
    tell(user, "!", old->bytes, old->size);
    asset->data = NULL;
    return AB_ERROR_VERSION;
}

static void reload_that_its_hook_refuses(const char *old, const char *new) {
    game g;
    ab_store *store = open_game(&g, old);
    OK(store, ab_register_hooks(store, "raw", &(ab_hooks){on_load, refuse_reload, NULL, on_unload, &g}));
    ab_handle tree = load(store, "tree");
    void *data = ab_data_of(store, tree);
    OK(store, ab_mount(store, new, 1));
    g.story[0] = 0;
    EXPECT(ab_refresh(store, tree) == AB_ERROR_VERSION && says(store, "tree was refused by its reload hook"));
    TOLD(&g, "+moss !tree ");
    EXPECT(holds(store, tree, "tree") && ab_data_of(store, tree) == data && holds(store, ab_reference(store, tree, 0), "bark"));
    close_game(&g);
}

static void hooks_get_a_root(const char *pak) {
    game g;
    ab_handle handle;
    ab_store *store = open_game(&g, pak);
    OK(store, ab_register_hooks(store, "texture", &(ab_hooks){.load = on_load, .unload = on_unload, .user = &g}));
    EXPECT(ab_load(store, ab_id_of("source.png"), &handle) == AB_ERROR_DAMAGED && says(store, "source.png is no cooked texture"));
    close_game(&g);
    TOLD(&g, "");
}

/* The new pak's bark has another GUID, as a mod's may. */
static void guid_of_an_overridden_asset(const char *old, const char *new) {
    game g;
    ab_entry before, after;
    ab_store *store = open_game(&g, old);
    OK(store, ab_find_name(store, "bark", &before));
    OK(store, ab_mount(store, new, 1));
    OK(store, ab_find_guid(store, before.guid, &after));
    EXPECT(after.id == before.id && after.size == strlen("bark2") && after.guid.bytes[0] == 7);
    close_game(&g);
}

static void instances(const char *old, const char *new) {
    game g;
    ab_instance *a, *b, *c;
    ab_store *store = open_game(&g, old);
    OK(store, ab_register_type(store, counter_type()));
    EXPECT(ab_instance_create(store, load(store, "far"), &a) == AB_ERROR_ARGUMENT && !a && says(store, "no sections"));
    ab_handle counter = load(store, "counter");
    OK(store, ab_instance_create(store, counter, &a));
    OK(store, ab_instance_create(store, counter, &b));
    OK(store, ab_release(store, counter));
    EXPECT(a->size == 8 && (uintptr_t)a->dynamic % 16 == 0 && ab_collect(store) == 0);
    memcpy(a->dynamic, "changed!", 8);
    EXPECT(memcmp(b->dynamic, "dynamic1", 8) == 0);
    OK(store, ab_mount(store, new, 1));
    OK(store, ab_refresh(store, counter));
    ab_frame_done(store, ab_update(store));
    OK(store, ab_instance_create(store, counter, &c));
    EXPECT(*(const uint32_t *)a->root == 1 && *(const uint32_t *)c->root == 2 && memcmp(c->dynamic, "dynamic2", 8) == 0);
    ab_instance_destroy(store, b);
    ab_instance_destroy(store, c);
    ab_instance_destroy(store, a);
    EXPECT(ab_collect(store) == 1);
    OK(store, ab_instance_create(store, load(store, "counter"), &a));
    close_game(&g);
}

#if defined(__linux__) && defined(__x86_64__)
/* Whether a page is in memory, by the kernel's word; or -1 if it will not say. */
static int is_resident(const void *address) {
    uint64_t word = 0;
    FILE *f = fopen("/proc/self/pagemap", "rb");
    if (!f) return -1;
    setbuf(f, NULL);
    int known = fseek(f, (long)((uintptr_t)address / 4096 * 8), SEEK_SET) == 0 && fread(&word, 8, 1, f) == 1;
    fclose(f);
    return known ? (int)(word >> 63) : -1;
}
#endif

static void temporary(const char *pak) {
    game g;
    ab_store *store = open_game(&g, pak);
    OK(store, ab_register_type(store, counter_type()));
    ab_handle counter = load(store, "counter");
    const void *root = ab_get(store, counter, counter_type()->magic);
    const uint8_t *section = ab_section_of(root, AB_SECTION_TEMPORARY);
    uint64_t size = ab_loaded_size(store);
    EXPECT(is_pattern(section, 0, TEMPORARY_SIZE));
#if defined(__linux__) && defined(__x86_64__)
    int told = is_resident(section + TEMPORARY_SIZE / 2) == 1;
    OK(store, ab_drop_temporary(store, counter));
    EXPECT(!told || is_resident(section + TEMPORARY_SIZE / 2) == 0);
#endif
    OK(store, ab_drop_temporary(store, counter));
    EXPECT(size - ab_loaded_size(store) >= 128 << 10 && size - ab_loaded_size(store) <= TEMPORARY_SIZE);
    EXPECT(*(const uint32_t *)root == 1 && memcmp(ab_section_of(root, AB_SECTION_DYNAMIC), "dynamic1", 8) == 0);
    OK(store, ab_restore_temporary(store, counter));
    EXPECT(is_pattern(section, 0, TEMPORARY_SIZE) && ab_loaded_size(store) == size);
    OK(store, ab_drop_temporary(store, counter));
    OK(store, ab_release(store, counter));
    EXPECT(ab_collect(store) == 1 && ab_loaded_size(store) == 0);
    close_game(&g);
}

/* With no allocator of the game's, copies share blocks, here several. */
static void own_memory(const char *pak, int compressed) {
    enum { COUNT = 80 };
    ab_store *store;
    ab_instance *instances[COUNT];
    EXPECT(ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_register_type(store, counter_type()));
    OK(store, ab_mount(store, pak, 0));
    ab_handle counter = load(store, "counter");
    for (int i = 0; i < COUNT; i++) {
        ab_handle noise = load(store, "noise");
        const uint8_t *middle = (const uint8_t *)ab_bytes(store, noise, NULL) + NOISE_SIZE / 2;
        EXPECT(*middle == pattern(NOISE_SIZE / 2));
        OK(store, ab_refresh(store, counter));
        OK(store, ab_instance_create(store, counter, &instances[i]));
        OK(store, ab_release(store, noise));
        EXPECT(ab_collect(store) == 1);
#if defined(__linux__) && defined(__x86_64__)
        EXPECT(!compressed || is_resident(middle) != 1);
#endif
    }
    (void)compressed;
    for (int i = 0; i < COUNT; i++) {
        const uint8_t *section = ab_section_of(instances[i]->root, AB_SECTION_TEMPORARY);
        EXPECT(*(const uint32_t *)instances[i]->root == 1 && is_pattern(section + TEMPORARY_SIZE - 99, TEMPORARY_SIZE - 99, 99));
        ab_instance_destroy(store, instances[i]);
        ab_frame_done(store, 0);
    }
    OK(store, ab_release(store, counter));
    EXPECT(ab_collect(store) == 1 && is_pattern(ab_bytes(store, load(store, "noise"), NULL), 0, NOISE_SIZE));
    ab_store_destroy(store);
}

static ab_result count_load(void *user, ab_asset *asset) { return ++*(int *)user && asset ? AB_OK : AB_ERROR_ARGUMENT; }
static void count_unload(void *user, const ab_asset *asset) { *(int *)user -= asset != NULL; }

static void starved(heap *h, void *user) {
    char **paks = user;
    int loaded = 0;
    ab_settings settings = heap_settings(h);
    ab_store *store;
    ab_handle level, forest, counter;
    ab_instance *instance;
    RETRY(h, ab_store_create(&settings, &store));
    RETRY(h, ab_register_type(store, counter_type()));
    RETRY(h, ab_register_hooks(store, "raw", &(ab_hooks){.load = count_load, .unload = count_unload, .user = &loaded}));
    RETRY(h, ab_mount(store, paks[0], 0));
    RETRY(h, ab_load(store, ab_id_of("level"), &level));
    RETRY(h, ab_load(store, ab_id_of("counter"), &counter));
    RETRY(h, ab_instance_create(store, counter, &instance));
    RETRY(h, ab_drop_temporary(store, counter));
    RETRY(h, ab_restore_temporary(store, counter));
    RETRY(h, ab_mount(store, paks[1], 1));
    RETRY(h, ab_refresh(store, ab_reference(store, level, 0)));
    RETRY(h, ab_refresh(store, counter));
    RETRY(h, ab_load(store, ab_id_of("forest"), &forest));
    EXPECT(holds(store, ab_reference(store, level, 0), "tree2") && loaded == 305);
    ab_store_destroy(store);
    EXPECT(loaded == 0);
}

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    hooks_in_order(argv[2]);
    hooks_call_back(argv[2]);
    hooks_at_the_end(argv[2]);
    hooks_get_a_root(argv[2]);
    budget(argv[2]);
    reloads(argv[2], argv[3]);
    bad_reloads(argv[2], argv[3]);
    reloads_that_hooks_refuse(argv[2], argv[3]);
    reload_that_its_hook_refuses(argv[2], argv[3]);
    guid_of_an_overridden_asset(argv[2], argv[3]);
    instances(argv[2], argv[3]);
    temporary(argv[2]);
    own_memory(argv[2], strcmp(argv[1], "none") != 0);
    heap_starve(starved, argv + 2);
    return 0;
}
