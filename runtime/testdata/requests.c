/* requests COMPRESSION OLD NEW loads in the background, and reads ranges. */
#include "racing.h"
#include "stores.h"

static void note(void *user, const ab_completion *done) {
    game *g = user;
    size_t size;
    const void *bytes = ab_bytes(g->store, done->handle, &size);
    EXPECT((done->result == AB_OK) == (done->error[0] == 0));
    tell(g, done->result == AB_OK ? "" : ab_result_name(done->result), bytes ? bytes : "", size);
    if (bytes) OK(g->store, ab_release(g->store, done->handle));
}

static ab_request ask(game *g, const char *name, int priority) {
    ab_request request;
    OK(g->store, ab_load_async(g->store, ab_id_of(name), &(ab_request_options){priority, note, g}, &request));
    return request;
}

static void priorities(const char *pak) {
    game g;
    ab_store *store = open_game(&g, pak);
    ask(&g, "far", 0);
    ask(&g, "level", 0);
    ab_request late = ask(&g, "bark", -5);
    ask(&g, "ping", 7);
    ask(&g, "gone", 3);
    OK(store, ab_prioritize(store, late, 5));
    EXPECT(ab_update(store) == 1 && ab_loaded_size(store) == 0);
    run_jobs(&g, 5);
    TOLD(&g, "");
    EXPECT(ab_update(store) == 2);
    TOLD(&g, "ping bark AB_ERROR_NOT_FOUND far level ");
    EXPECT(ab_prioritize(store, late, 1) == AB_ERROR_NOT_FOUND && ab_collect(store) == 6);
    close_game(&g);
}

static void in_order(void *user, const ab_completion *done) {
    static int last = 1000;
    int priority = (int)(intptr_t)user;
    EXPECT(done->result == AB_OK && priority <= last && priority % 3 != 0);
    last = priority;
}

static void many_priorities(const char *pak) {
    game g;
    ab_request requests[300];
    ab_store *store = open_game(&g, pak);
    for (intptr_t i = 0; i < 300; i++) {
        intptr_t priority = i * 77 % 300;
        OK(store, ab_load_async(store, ab_id_of("far"), &(ab_request_options){(int)priority, in_order, (void *)priority}, &requests[priority]));
    }
    for (int i = 0; i < 300; i += 3) OK(store, ab_cancel(store, requests[i]));
    run_jobs(&g, 300);
    ab_update(store);
    ab_handle held = load(store, "far");
    for (int i = 0; i < 201; i++) OK(store, ab_release(store, held));
    EXPECT(ab_release(store, held) == AB_ERROR_ARGUMENT);
    close_game(&g);
}

static void polling(const char *pak) {
    game g;
    ab_request first, second;
    ab_handle handle;
    ab_store *store = open_game(&g, pak);
    EXPECT(ab_load_async(store, 1, NULL, NULL) == AB_ERROR_ARGUMENT);
    OK(store, ab_load_async(store, ab_id_of("level"), NULL, &first));
    EXPECT(ab_poll(store, first, &handle) == AB_ERROR_PENDING && ab_poll(store, first, NULL) == AB_ERROR_ARGUMENT);
    run_jobs(&g, 1);
    EXPECT(ab_collect(store) == 0);
    OK(store, ab_poll(store, first, &handle));
    EXPECT(holds(store, ab_reference(store, handle, 0), "tree"));

    OK(store, ab_load_async(store, ab_id_of("needs a base"), NULL, &second));
    EXPECT(second.index == first.index && ab_poll(store, first, &handle) == AB_ERROR_ARGUMENT);
    EXPECT(ab_wait(store, second, &handle) == AB_ERROR_MISSING_BASE && says(store, "needs a base needs in the base"));
    EXPECT(ab_collect(store) == 0 && ab_wait(store, (ab_request){0, 0}, &handle) == AB_ERROR_ARGUMENT);

    OK(store, ab_wait(store, ask(&g, "far", 0), &handle));
    EXPECT(holds(store, handle, "far"));
    TOLD(&g, "");
    ab_update(store);
    TOLD(&g, "far ");
    EXPECT(ab_collect(store) == 1);
    close_game(&g);
}

static void cancelling(const char *pak) {
    game g;
    ab_store *store = open_game(&g, pak);
    ab_request finished = ask(&g, "level", 1), queued = ask(&g, "far", 0);
    run_jobs(&g, 1);
    OK(store, ab_cancel(store, finished));
    OK(store, ab_cancel(store, queued));
    run_jobs(&g, 1);
    ab_update(store);
    TOLD(&g, "");
    EXPECT(ab_cancel(store, queued) == AB_ERROR_NOT_FOUND && ab_collect(store) == 3);
    ask(&g, "far", 0);
    close_game(&g);
    TOLD(&g, "AB_ERROR_CANCELLED ");
}

static void fail_once(void *user) {
    ab_handle handle;
    EXPECT(ab_release(user, (ab_handle){0, 0}) == AB_ERROR_ARGUMENT && says(user, "stale"));
    EXPECT(ab_load(user, 0xbad, &handle) == AB_ERROR_NOT_FOUND && says(user, "0bad"));
}

static void own_threads(const char *pak) {
    game g;
    ab_request request;
    ab_handle handle;
    test_thread threads[8];
    ab_store *store = open_with(&g, (ab_settings){0}, pak);
    EXPECT(ab_load(store, 0xabc, &handle) == AB_ERROR_NOT_FOUND);
    for (int i = 0; i < 8; i++) thread_start(&threads[i], fail_once, store);
    for (int i = 0; i < 8; i++) thread_join(&threads[i]);
    ask(&g, "gone", 0);
    while (ab_update(store) && !g.story[0]) sleep_ms(1);
    TOLD(&g, "AB_ERROR_NOT_FOUND ");
    EXPECT(says(store, "0abc"));
    OK(store, ab_load_async(store, ab_id_of("noise"), NULL, &request));
    while (ab_poll(store, request, &handle) == AB_ERROR_PENDING) sleep_ms(1);
    EXPECT(is_pattern(ab_bytes(store, handle, NULL), 0, NOISE_SIZE));
    for (int i = 0; i < 20; i++) OK(store, ab_load_async(store, ab_id_of("quad.gltf"), NULL, &request));
    close_game(&g);
}

static void ranges(const char *pak) {
    static const ab_range sound[] = {{0, 1}, {5, 100}, {105, 100}, {CHUNK - 1, 2}, {CHUNK, CHUNK}, {7, NOISE_SIZE - 8},
                                     {0, NOISE_SIZE}, {NOISE_SIZE - 1, 1}, {NOISE_SIZE, 0}};
    static const ab_range wrong[] = {{NOISE_SIZE, 1}, {NOISE_SIZE + 1, 0}, {1, UINT64_MAX}, {UINT64_MAX, 2}};
    game g;
    ab_request request;
    uint8_t few[4] = {0};
    ab_id id = ab_id_of("noise");
    ab_store *store = open_with(&g, (ab_settings){.submit = keep_job, .verify_checksums = 1}, pak);
    for (size_t i = 0; i < sizeof sound / sizeof *sound; i++) {
        uint8_t *buffer = malloc((size_t)sound[i].size + !sound[i].size);
        OK(store, ab_read_range(store, id, sound[i], buffer));
        EXPECT(is_pattern(buffer, sound[i].offset, (size_t)sound[i].size));
        free(buffer);
    }
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        EXPECT(ab_read_range(store, id, wrong[i], few) == AB_ERROR_ARGUMENT && says(store, "noise has 600000 bytes"));
    }
    OK(store, ab_read_range_async(store, id, (ab_range){9, 4}, few, NULL, &request));
    OK(store, ab_cancel(store, request));
    run_jobs(&g, 1);
    EXPECT(few[0] == 0);
    OK(store, ab_read_range_async(store, id, (ab_range){9, 4}, few, NULL, &request));
    OK(store, ab_wait(store, request, NULL));
    EXPECT(is_pattern(few, 9, 4) && ab_loaded_size(store) == 0);
    close_game(&g);
}

static void heads(const char *pak) {
    game g;
    ab_view view;
    uint8_t texels[16 * 8 * 4];
    int16_t samples[3];
    ab_store *store = open_game(&g, pak);
    const ab_texture *whole = ab_get_texture(store, load(store, "wall.png"));
    OK(store, ab_read_head(store, ab_id_of("wall.png"), &view));
    const ab_texture *texture = view.root;
    EXPECT(texture->width == 16 && view.size == ab_mip_range(texture, 4).offset && ab_mip_range(texture, 5).size == 0);
    for (uint32_t level = 0; level < 5; level++) {
        const ab_texture_mip *mip = &ab_texture_mips(whole)[level];
        OK(store, ab_read_range(store, ab_id_of("wall.png"), ab_mip_range(texture, level), texels));
        EXPECT(memcmp(texels, ab_texture_mip_texels(mip, ab_section_of(whole, AB_SECTION_TEMPORARY)), mip->texels.count) == 0);
    }
    ab_view_close(&view);

    OK(store, ab_read_head(store, ab_id_of("beep.wav"), &view));
    ab_range range = ab_audio_range(view.root);
    EXPECT(range.size == sizeof samples && view.size <= range.offset);
    OK(store, ab_read_range(store, ab_id_of("beep.wav"), range, samples));
    EXPECT(samples[0] == 100 && samples[2] == -300);
    ab_view_close(&view);

    OK(store, ab_read_head(store, ab_id_of("quad.gltf#mesh"), &view));
    EXPECT(ab_submesh_lods(ab_mesh_submeshes(view.root))->index_count == 6);
    ab_view_close(&view);
    EXPECT(ab_read_head(store, ab_id_of("far"), &view) == AB_ERROR_ARGUMENT && strstr(view.error, "far has no head"));
    EXPECT(ab_read_head(store, ab_id_of("studio"), &view) == AB_ERROR_DAMAGED && !view.root);
    close_game(&g);
}

/* Whichever byte of a head is wrong, its validator stays inside the copy. */
static void damaged_heads(const char *pak) {
    static const char *const names[] = {"wall.png", "beep.wav", "quad.gltf#mesh"};
    static uint8_t file[1 << 20];
    game g;
    FILE *f = fopen(pak, "rb");
    size_t size = fread(file, 1, sizeof file, f), refused = 0;
    fclose(f);
    ab_store *store = open_game(&g, pak);
    OK(store, ab_mount_memory(store, file, size, NULL, NULL));
    for (int n = 0; n < 3; n++) {
        ab_view view, damaged;
        OK(store, ab_read_head(store, ab_id_of(names[n]), &view));
        uint8_t *at = file;
        while (memcmp(at, view.bytes, view.size) != 0) EXPECT(++at + view.size < file + size);
        for (size_t i = 0; i < 8 * view.size; i++) {
            at[i / 8] ^= (uint8_t)(1 << i % 8);
            refused += ab_read_head(store, ab_id_of(names[n]), &damaged) != AB_OK;
            ab_view_close(&damaged);
            at[i / 8] ^= (uint8_t)(1 << i % 8);
        }
        ab_view_close(&view);
    }
    EXPECT(refused > 1000);
    close_game(&g);
}

static void cycle(game *g) {
    ab_handle handles[3] = {load(g->store, "quad.gltf"), load(g->store, "forest"), load(g->store, "noise")};
    ask(g, "level", 0);
    run_jobs(g, 1);
    ab_update(g->store);
    TOLD(g, "level ");
    for (int i = 0; i < 3; i++) OK(g->store, ab_release(g->store, handles[i]));
    EXPECT(ab_collect(g->store) == 4 + 301 + 1 + 3);
}

static void no_allocation(const char *pak) {
    game g;
    open_game(&g, pak);
    cycle(&g);
    size_t calls = heap_calls(&g.heap);
    cycle(&g);
    EXPECT(heap_calls(&g.heap) == calls);
    close_game(&g);
}

static ab_result load_and_wait(ab_store *store, const char *name) {
    ab_request request;
    ab_handle handle;
    ab_result result = ab_load_async(store, ab_id_of(name), NULL, &request);
    return result == AB_OK ? ab_wait(store, request, &handle) : result;
}

static void starved(heap *h, void *pak) {
    ab_settings settings = heap_settings(h);
    ab_store *store;
    ab_view view;
    uint8_t bytes[8];
    RETRY(h, ab_store_create(&settings, &store));
    RETRY(h, ab_mount(store, pak, 0));
    RETRY(h, load_and_wait(store, "quad.gltf"));
    RETRY(h, load_and_wait(store, "forest"));
    RETRY(h, ab_read_range(store, ab_id_of("noise"), (ab_range){CHUNK - 4, 8}, bytes));
    RETRY(h, ab_read_head(store, ab_id_of("wall.png"), &view));
    EXPECT(is_pattern(bytes, CHUNK - 4, 8) && ab_collect(store) == 0);
    ab_view_close(&view);
    ab_store_destroy(store);
}

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    priorities(argv[2]);
    many_priorities(argv[2]);
    polling(argv[2]);
    cancelling(argv[2]);
    own_threads(argv[2]);
    ranges(argv[2]);
    heads(argv[2]);
    if (strcmp(argv[1], "none") == 0) {
        damaged_heads(argv[2]);
        no_allocation(argv[2]);
    }
    heap_starve(starved, argv[2]);
    return 0;
}
