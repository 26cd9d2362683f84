/* reload_stress starve|race PAK ADDRESS: hot reload short of memory, and among threads. */
#include "heap.h"
#include "racing.h"

typedef struct run {
    heap heap;
    char **argv;
    test_thread thread;
    char errors[64];
} run;

static int is(ab_store *store, ab_handle handle, const char *text) {
    size_t size;
    const void *bytes = ab_bytes(store, handle, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static void keep_errors(void *user, const char *text) { snprintf(((run *)user)->errors, sizeof ((run *)user)->errors, "%s", text); }

/* Whichever allocation fails, the game must still end up with the server's assets. */
static void catch_up(void *user) {
    run *r = user;
    heap *h = &r->heap;
    const ab_settings settings = heap_settings(h);
    const ab_reload_options options = {.address = r->argv[3], .token = "secret", .on_errors = keep_errors, .user = r};
    ab_store *store;
    ab_handle owner, unloaded;
    ab_entry entry;
    RETRY(h, ab_store_create(&settings, &store));
    RETRY(h, ab_mount(store, r->argv[2], 0));
    RETRY(h, ab_load(store, ab_id_of("owner"), &owner));
    RETRY(h, ab_reload_connect(store, &options));
    while (!is(store, owner, "owner 2") || !is(store, ab_reference(store, owner, 0), "leaf 2") ||
           strcmp(r->errors, "a build error\n") != 0 || ab_reload_state_of(store) != AB_RELOAD_CONNECTED) {
        sleep_ms(20);
        ab_frame_done(store, ab_update(store));
    }
    EXPECT(is(store, ab_reference(store, owner, 1), "new"));
    EXPECT(ab_find(store, ab_id_of("gone"), &entry) == AB_ERROR_NOT_FOUND);
    RETRY(h, ab_load(store, ab_id_of("unloaded"), &unloaded));
    EXPECT(is(store, unloaded, "unloaded 2"));
    ab_store_destroy(store);
    EXPECT(heap_live(h) == 0);
}

/* A failure costs a pause before the next connection, so the runs overlap. */
static void starve(char **argv) {
    static run runs[24];
    size_t count = sizeof runs / sizeof *runs;
    for (size_t first = 1, failed = count; failed > 0; first += count) {
        for (size_t i = 0; i < count; i++) {
            runs[i] = (run){.heap = {.fail_at = first + i}, .argv = argv};
            thread_start(&runs[i].thread, catch_up, &runs[i]);
        }
        failed = 0;
        for (size_t i = 0; i < count; i++) {
            thread_join(&runs[i].thread);
            failed += (size_t)heap_failed(&runs[i].heap);
        }
        EXPECT(first > 1 || failed == count);
    }
}

enum { RACERS = 3, RINGS = 8 };

typedef struct racer {
    ab_store *store;
    test_thread thread;
    uint32_t seed;
    int frame, reading_in, stop, loads;
} racer;

static ab_id ring(uint32_t n) {
    char name[16];
    snprintf(name, sizeof name, "ring %u", (unsigned)(n % RINGS));
    return ab_id_of(name);
}

/* Each byte of an asset is its generation. */
static int generation_of(ab_store *store, ab_handle handle) {
    size_t size;
    const uint8_t *bytes = ab_bytes(store, handle, &size);
    EXPECT(bytes && size == 1000u + bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
    return bytes[0];
}

static void load_and_release(void *user) {
    racer *r = user;
    int newest = 0;
    while (!counter_get(&r->stop)) {
        ab_handle handle;
        ab_request request;
        __atomic_store_n(&r->reading_in, __atomic_load_n(&r->frame, __ATOMIC_ACQUIRE), __ATOMIC_RELEASE);
        r->seed = r->seed * 1664525 + 1013904223;
        if (r->seed >> 31) {
            OK(r->store, ab_load(r->store, ring(r->seed >> 16), &handle));
        } else {
            OK(r->store, ab_load_async(r->store, ring(r->seed >> 16), NULL, &request));
            OK(r->store, ab_wait(r->store, request, &handle));
        }
        /* A load between the overlay's edit and the swap may be one batch ahead of the rest. */
        int generation = generation_of(r->store, handle);
        EXPECT(generation >= newest - 1);
        if (generation > newest) newest = generation;
        OK(r->store, ab_release(r->store, handle));
        if (r->seed >> 28 & 1) ab_collect(r->store);
        if (counter_add(&r->loads, 1) % 16 == 0) sleep_ms(1);
    }
}

/* The server sends one generation after another, and then the asset "last". */
static void race(char **argv) {
    heap h = {0};
    const ab_settings settings = heap_settings(&h);
    const ab_reload_options options = {.address = argv[3], .token = "secret"};
    racer racers[RACERS];
    ab_store *store;
    ab_entry last;
    ab_handle held, handle;
    EXPECT(ab_store_create(&settings, &store) == AB_OK);
    OK(store, ab_mount(store, argv[2], 0));
    OK(store, ab_load(store, ring(0), &held));
    OK(store, ab_reload_connect(store, &options));
    for (int i = 0; i < RACERS; i++) {
        racers[i] = (racer){.store = store, .seed = (uint32_t)i};
        thread_start(&racers[i].thread, load_and_release, &racers[i]);
    }
    for (int told = -1; ab_find(store, ab_id_of("last"), &last) != AB_OK; sleep_ms(1)) {
        int frame = (int)ab_update(store), oldest = frame;
        for (int i = 0; i < RACERS; i++) {
            int reading_in = __atomic_load_n(&racers[i].reading_in, __ATOMIC_ACQUIRE);
            if (reading_in < oldest) oldest = reading_in;
            __atomic_store_n(&racers[i].frame, frame, __ATOMIC_RELEASE);
        }
        ab_frame_done(store, (uint64_t)oldest);
        if (generation_of(store, held) == told) continue;
        told = generation_of(store, held);
        EXPECT(printf("generation %d\n", told) > 0 && fflush(stdout) == 0);
    }
    for (int i = 0; i < RACERS; i++) {
        counter_add(&racers[i].stop, 1);
        thread_join(&racers[i].thread);
    }
    for (uint32_t i = 0; i < RINGS; i++) {
        OK(store, ab_load(store, ring(i), &handle));
        EXPECT(generation_of(store, handle) == generation_of(store, held));
    }
    ab_store_destroy(store);
    EXPECT(heap_live(&h) == 0);
}

static void refuse_unsigned(char **argv) {
    static const char key[] = "\xd7\x5a\x98\x01\x82\xb1\x0a\xb7\xd5\x4b\xfe\xd3\xc9\x64\x07\x3a"
                              "\x0e\xe1\x72\xf3\xda\xa6\x23\x25\xaf\x02\x1a\x68\xf7\x07\x51\x1a";
    const ab_settings settings = {.public_keys = (const void *)key, .public_key_count = 1};
    const ab_reload_options options = {.address = argv[3], .token = "secret"};
    ab_store *store;
    EXPECT(ab_store_create(&settings, &store) == AB_OK);
    EXPECT(ab_reload_connect(store, &options) == AB_ERROR_SIGNATURE && ab_reload_state_of(store) == AB_RELOAD_OFF);
    ab_store_destroy(store);
}

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    refuse_unsigned(argv);
    (strcmp(argv[1], "race") == 0 ? race : starve)(argv);
    return 0;
}
