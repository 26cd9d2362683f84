/* races COMPRESSION OLD NEW has threads load, release, collect, cancel and read ranges,
 * while the game's thread mounts, unmounts and reloads. */
#include "racing.h"
#include "stores.h"

enum { THREADS = 4, STEPS = 300 };

typedef struct race {
    heap heap;
    ab_store *store;
    int seeds, running, pending, done;
    int hooked; /* not atomic: no two hooks run at once */
    /* The frame in which each thread began its step, and so the oldest bytes it may see. */
    test_mutex lock;
    uint64_t frame, frames[THREADS];
} race;

static const char *const names[] = {"level", "tree", "bark", "ping", "far", "quad.gltf", "counter", "needs a base", "haunted"};

static uint32_t pick(uint32_t *state, uint32_t count) {
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % count;
}

static ab_result on_load(void *user, ab_asset *asset) {
    if (strcmp(asset->entry->name, "cursed") == 0) return AB_ERROR_UNSUPPORTED;
    ((race *)user)->hooked++;
    asset->data = malloc(1);
    return AB_OK;
}

static void on_unload(void *user, const ab_asset *asset) {
    ((race *)user)->hooked--;
    free(asset->data);
}

static ab_result on_reload(void *user, ab_asset *asset, const ab_asset *old) {
    EXPECT(((race *)user)->hooked > 0 && memcmp(asset->bytes, old->bytes, 3) == 0);
    return AB_OK;
}

static void use(race *r, ab_id id, ab_result result, ab_handle handle) {
    ab_instance *instance;
    if (id == ab_id_of("needs a base") || id == ab_id_of("haunted")) {
        EXPECT(result != AB_OK);
        return;
    }
    OK(r->store, result);
    const char *bytes = ab_bytes(r->store, handle, NULL);
    if (id == ab_id_of("counter")) {
        OK(r->store, ab_instance_create(r->store, handle, &instance));
        EXPECT(((const char *)instance->dynamic)[7] == '0' + (int)*(const uint32_t *)instance->root);
        ab_instance_destroy(r->store, instance);
    } else if (id == ab_id_of("quad.gltf")) {
        EXPECT(ab_get_mesh(r->store, ab_reference(r->store, handle, 0))->submeshes.count == 1);
    } else {
        EXPECT(bytes[0] >= 'a' && ab_data_of(r->store, handle));
    }
    if (id == ab_id_of("tree")) EXPECT(ab_data_of(r->store, ab_reference(r->store, handle, 0)));
    OK(r->store, ab_release(r->store, handle));
}

static void on_done(void *user, const ab_completion *done) {
    race *r = user;
    use(r, done->id, done->result, done->handle);
    counter_add(&r->pending, -1);
    r->done++;
}

static void read_range(race *r, uint32_t *state) {
    ab_request request;
    ab_range range = {(uint64_t)pick(state, 50000) * 10, 100};
    uint8_t *buffer = malloc(100);
    OK(r->store, ab_read_range_async(r->store, ab_id_of("noise"), range, buffer, NULL, &request));
    if (pick(state, 2)) {
        OK(r->store, ab_cancel(r->store, request));
    } else {
        OK(r->store, ab_wait(r->store, request, NULL));
        EXPECT(is_pattern(buffer, range.offset, 100));
    }
    free(buffer);
}

static void step(race *r, uint32_t *state) {
    ab_id id = ab_id_of(names[pick(state, sizeof names / sizeof *names)]);
    ab_request_options options = {(int)pick(state, 3), on_done, r};
    ab_request request;
    ab_handle handle;
    ab_result result;
    switch (pick(state, 10)) {
    case 0: ab_collect(r->store); break;
    case 1: ab_trim(r->store, 20); break;
    case 2: read_range(r, state); break;
    case 3:
    case 4:
        counter_add(&r->pending, 1);
        OK(r->store, ab_load_async(r->store, id, &options, &request));
        ab_prioritize(r->store, request, 1);
        if (pick(state, 2)) sleep_ms(pick(state, 4) == 0);
        if (pick(state, 2) && ab_cancel(r->store, request) == AB_OK) counter_add(&r->pending, -1);
        break;
    case 5:
        OK(r->store, ab_load_async(r->store, id, NULL, &request));
        result = ab_wait(r->store, request, &handle);
        use(r, id, result, handle);
        break;
    default: result = ab_load(r->store, id, &handle); use(r, id, result, handle);
    }
}

static void play(void *user) {
    race *r = user;
    int me = counter_add(&r->seeds, 1) - 1;
    uint32_t state = (uint32_t)me;
    for (int i = 0; i <= STEPS; i++) {
        mutex_lock(&r->lock);
        r->frames[me] = i < STEPS ? r->frame : UINT64_MAX;
        mutex_unlock(&r->lock);
        if (i < STEPS) step(r, &state);
    }
    counter_add(&r->running, -1);
}

static void end_frame(race *r) {
    uint64_t oldest = ab_update(r->store);
    mutex_lock(&r->lock);
    r->frame = oldest;
    for (int i = 0; i < THREADS; i++) oldest = r->frames[i] < oldest ? r->frames[i] : oldest;
    mutex_unlock(&r->lock);
    if (oldest) ab_frame_done(r->store, oldest - 1);
}

/* Once it is reloaded, no load that was under way may bring the older bytes back. */
static void reload(race *r, const char *name, const char *want) {
    ab_handle handle = load(r->store, name);
    OK(r->store, ab_refresh(r->store, handle));
    OK(r->store, ab_release(r->store, handle));
    ab_collect(r->store);
    handle = load(r->store, name);
    EXPECT(!want || holds(r->store, handle, want));
    OK(r->store, ab_release(r->store, handle));
}

static void run_at_once(void *user, void (*run)(void *job), void *job) {
    (void)user;
    run(job);
}

static void run_race(char **argv, int own_threads) {
    race r = {.running = THREADS, .lock = TEST_MUTEX_INIT};
    ab_settings settings = heap_settings(&r.heap);
    test_thread threads[THREADS];
    ab_mount_id old, mount = 0;
    settings.memory_budget = 1000;
    if (!own_threads) settings.submit = run_at_once;
    EXPECT(ab_store_create(&settings, &r.store) == AB_OK);
    OK(r.store, ab_register_type(r.store, counter_type()));
    OK(r.store, ab_register_hooks(r.store, "raw", &(ab_hooks){on_load, on_reload, NULL, on_unload, &r}));
    OK(r.store, ab_mount_path(r.store, argv[2], NULL, &old));
    for (int i = 0; i < THREADS; i++) thread_start(&threads[i], play, &r);
    for (int frames = 0; frames < 10 || counter_get(&r.running) || counter_get(&r.pending); frames++) {
        ab_mount_id before = old;
        OK(r.store, ab_mount_path(r.store, argv[2], NULL, &old));
        OK(r.store, ab_unmount(r.store, before));
        OK(r.store, frames % 2 ? ab_unmount(r.store, mount) : ab_mount_path(r.store, argv[3], &(ab_mount_options){.priority = 1}, &mount));
        reload(&r, "tree", frames % 2 ? "tree" : "tree2");
        reload(&r, "bark", frames % 2 ? "bark" : "bark2");
        reload(&r, "counter", NULL);
        end_frame(&r);
        sleep_ms(1);
    }
    for (int i = 0; i < THREADS; i++) thread_join(&threads[i]);
    EXPECT(r.done > 0);
    /* A cancelled load may still be running. */
    for (ab_frame_done(r.store, UINT64_MAX); ab_collect(r.store), ab_loaded_size(r.store) > 0;) sleep_ms(1);
    EXPECT(r.hooked == 0);
    ab_store_destroy(r.store);
    EXPECT(heap_live(&r.heap) == 0);
}

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    run_race(argv, 1);
    run_race(argv, 0);
    return 0;
}
