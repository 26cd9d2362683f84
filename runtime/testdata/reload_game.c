/* A game that a test drives, a line at a time, between its frames. A command is answered by
 * a line that starts with '='. What callbacks hear is printed too, and then "frame". */
#include "heap.h"
#include "racing.h"

/* The test generates this. A note is two u32s. */
const ab_asset_type *note_type(void);

typedef struct game {
    heap heap;
    ab_store *store;
    ab_handle held[16];
    size_t held_count;
    int heard, changed, updating, leave_on_change, frames_lag;
    test_mutex lock; /* over the rest */
    char command[4096];
    int has_command, ended;
} game;

static void describe(game *g, ab_handle handle) {
    size_t size;
    const uint8_t *bytes = ab_bytes(g->store, handle, &size);
    const uint32_t *note = ab_get(g->store, handle, note_type()->magic);
    uint64_t hash = ab_id_of("");
    EXPECT(bytes && (uintptr_t)bytes % 16 == 0);
    for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    if (note) {
        printf("note:%u:%u", (unsigned)note[0], (unsigned)note[1]);
    } else if (size <= 16) {
        printf("%.*s", (int)size, (const char *)bytes);
    } else {
        printf("%08lx%08lx", (unsigned long)(hash >> 32), (unsigned long)(hash & 0xffffffff));
    }
}

static void describe_held(game *g) {
    for (size_t i = 0; i < g->held_count; i++) {
        printf(" ");
        describe(g, g->held[i]);
    }
}

static void on_change(void *user, const ab_change *change) {
    static const char *const kinds[] = {"added", "replaced", "dependent", "removed", "rejected"};
    game *g = user;
    const char *how = ab_bytes(g->store, change->handle, NULL) ? "loaded" : "unloaded";
    EXPECT(g->updating);
    for (size_t i = 0; i < g->held_count; i++) {
        if (memcmp(&g->held[i], &change->handle, sizeof(ab_handle)) == 0) how = "held";
    }
    if (!g->changed && g->held_count) {
        printf("sees");
        describe_held(g);
        printf("\n");
    }
    printf("%s %s %s %s%s%s\n", kinds[change->kind], how, change->type, change->name, change->reason[0] ? ": " : "",
           change->reason);
    g->heard = g->changed = 1;
    if (g->leave_on_change) ab_reload_disconnect(g->store);
}

static void on_errors(void *user, const char *text) {
    game *g = user;
    EXPECT(g->updating);
    printf("errors [");
    for (; *text; text++) putchar(*text == '\n' ? '|' : *text);
    printf("]\n");
    g->heard = 1;
}

static const char *const states[] = {"off", "waiting", "refused", "connected"};

static void on_state(void *user, ab_reload_state state, const char *detail) {
    game *g = user;
    EXPECT(g->updating && ab_reload_state_of(g->store) == state);
    printf("state %s: %s\n", states[state], detail);
    g->heard = 1;
}

static ab_result compile(void *user, ab_asset *asset) {
    (void)user;
    return asset->size == 4 && memcmp(asset->bytes, "oops", 4) == 0 ? AB_ERROR_MEMORY : AB_OK;
}

static const char *or_null(const char *word) { return word[0] ? word : NULL; }

static ab_result load(game *g, const char *name, int keep) {
    ab_handle handle;
    ab_result result = ab_load(g->store, ab_id_of(name), &handle);
    if (result != AB_OK) return result;
    describe(g, handle);
    if (keep) {
        EXPECT(g->held_count < sizeof g->held / sizeof *g->held);
        g->held[g->held_count++] = handle;
    } else {
        OK(g->store, ab_release(g->store, handle));
        ab_collect(g->store);
    }
    return AB_OK;
}

static ab_result obey(game *g, const char **word) {
    const char *verb = word[0];
    ab_entry entry;
    if (strcmp(verb, "mount") == 0) return ab_mount(g->store, word[1], 0);
    if (strcmp(verb, "hold") == 0 || strcmp(verb, "peek") == 0) return load(g, word[1], verb[0] == 'h');
    if (strcmp(verb, "find") == 0) return ab_find_name(g->store, word[1], &entry);
    if (strcmp(verb, "connect") == 0) {
        const ab_reload_options options = {or_null(word[1]), or_null(word[2]), or_null(word[3]), on_change, on_errors,
                                           on_state, g, strtoul(word[4], NULL, 10)};
        return ab_reload_connect(g->store, &options);
    }
    if (strcmp(verb, "disconnect") == 0) {
        ab_reload_disconnect(g->store);
    } else if (strcmp(verb, "held") == 0) {
        describe_held(g);
    } else if (strcmp(verb, "drop") == 0) {
        while (g->held_count) OK(g->store, ab_release(g->store, g->held[--g->held_count]));
        ab_collect(g->store);
    } else if (strcmp(verb, "state") == 0) {
        printf("%s", states[ab_reload_state_of(g->store)]);
    } else if (strcmp(verb, "memory") == 0) {
        printf("%lu", (unsigned long)heap_live(&g->heap));
    } else if (strcmp(verb, "lag") == 0) {
        g->frames_lag = word[1][0] == 'y';
    } else {
        EXPECT(strcmp(verb, "leave") == 0);
        g->leave_on_change = word[1][0] == 'y';
    }
    return AB_OK;
}

static void run_command(game *g) {
    const char *word[5];
    char *at = g->command;
    for (int i = 0; i < 5; i++) {
        word[i] = at;
        at += strcspn(at, "\t\n");
        if (*at) *at++ = 0;
    }
    printf("=");
    ab_result result = obey(g, word);
    printf("%s\n", result == AB_OK ? "" : ab_result_name(result));
}

/* The test waits for each answer, so no command overwrites another. */
static void listen_to_test(void *user) {
    game *g = user;
    char line[sizeof g->command];
    for (int more = 1; more;) {
        more = fgets(line, sizeof line, stdin) != NULL;
        mutex_lock(&g->lock);
        if (more) memcpy(g->command, line, strlen(line) + 1);
        *(more ? &g->has_command : &g->ended) = 1;
        mutex_unlock(&g->lock);
    }
}

int main(void) {
    static game g = {.lock = TEST_MUTEX_INIT};
    test_thread listener;
    ab_settings settings = heap_settings(&g.heap);
    settings.skip_validation = 1; /* which reloading must ignore */
    EXPECT(ab_store_create(&settings, &g.store) == AB_OK);
    OK(g.store, ab_register_type(g.store, note_type()));
    OK(g.store, ab_register_hooks(g.store, "program", &(ab_hooks){.load = compile}));
    thread_start(&listener, listen_to_test, &g);
    for (int ended = 0; !ended; sleep_ms(2)) {
        g.heard = g.changed = 0;
        g.updating = 1;
        uint64_t frame = ab_update(g.store);
        g.updating = 0;
        if (!g.frames_lag) ab_frame_done(g.store, frame);
        if (g.heard) printf("frame\n");
        mutex_lock(&g.lock);
        if (g.has_command) run_command(&g);
        g.has_command = 0;
        ended = g.ended;
        mutex_unlock(&g.lock);
        EXPECT(fflush(stdout) == 0);
    }
    thread_join(&listener);
    ab_store_destroy(g.store);
    EXPECT(heap_live(&g.heap) == 0);
    return 0;
}
