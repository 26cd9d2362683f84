#include "explore.h"

enum { MOST_ENTRIES = 24, MOST_BYTES = 1 << 20 };

static void submit(void *user, void (*run)(void *job), void *job) {
    explorer *e = user;
    if (e->job_count == sizeof e->jobs / sizeof *e->jobs) {
        run(job);
        return;
    }
    e->jobs[e->job_count].run = run;
    e->jobs[e->job_count++].job = job;
}

static void run_jobs(explorer *e) {
    while (e->job_count > 0) {
        e->job_count--;
        e->jobs[e->job_count].run(e->jobs[e->job_count].job);
    }
}

void explorer_open(explorer *e, int verify_checksums, const ab_public_key *key) {
    *e = (explorer){.heap.largest = MOST_BYTES};
    ab_settings settings = heap_settings(&e->heap);
    settings.submit = submit;
    settings.verify_checksums = verify_checksums;
    settings.public_keys = key;
    settings.public_key_count = key != NULL;
    EXPECT(ab_store_create(&settings, &e->store) == AB_OK);
}

int explorer_try(explorer *e, ab_result result) {
    if (result == AB_OK) return 1;
    EXPECT(ab_store_error(e->store)[0] != 0);
    e->refused = 1;
    return 0;
}

static void touch_text(explorer *e, const char *text) { touch(&e->read, text, text ? strlen(text) : 0); }

static void look_up(explorer *e, const ab_entry *entry) {
    ab_entry found;
    touch_text(e, entry->name);
    touch_text(e, entry->type);
    touch(&e->read, &entry->guid, sizeof entry->guid);
    if (explorer_try(e, ab_find_guid(e->store, entry->guid, &found))) touch_text(e, found.name);
    if (entry->name && explorer_try(e, ab_find_name(e->store, entry->name, &found))) touch_text(e, found.type);
}

/* whole is the loaded asset, or NULL if it was refused. */
static void read_range(explorer *e, ab_id id, ab_range range, const uint8_t *whole) {
    uint8_t *buffer = malloc((size_t)range.size + !range.size);
    if (ab_read_range(e->store, id, range, buffer) == AB_OK && whole) {
        EXPECT(memcmp(buffer, whole + range.offset, (size_t)range.size) == 0);
    }
    free(buffer);
}

static void read_parts(explorer *e, const ab_entry *entry, const uint8_t *whole) {
    uint64_t tail = entry->size < 9 ? entry->size : 9;
    read_range(e, entry->id, (ab_range){entry->size - tail, tail}, whole);
    if (entry->size <= MOST_BYTES) read_range(e, entry->id, (ab_range){entry->size / 3, entry->size / 2}, whole);
    ab_view head;
    if (ab_read_head(e->store, entry->id, &head) != AB_OK) return;
    if (((const ab_asset_header *)head.bytes)->magic == AB_TEXTURE_MAGIC) {
        ab_range range = ab_mip_range(head.root, 0);
        if (range.size <= MOST_BYTES) read_range(e, entry->id, range, whole);
    }
    ab_view_close(&head);
}

static void stream(explorer *e, ab_handle level) {
    const ab_level *root = ab_get_level(e->store, level);
    ab_streamer *streamer;
    if (!explorer_try(e, ab_streamer_create(e->store, level, NULL, &streamer))) return;
    for (uint32_t i = 0; i < root->cells.count && i < 3; i++) {
        const ab_level_cell *cell = &ab_level_cells(root)[i];
        (void)ab_streamer_move(streamer, (float)cell->x * root->cell_size, (float)cell->z * root->cell_size, root->bounds.radius);
        if (i != 1) (void)ab_streamer_wait(streamer);
        run_jobs(e);
        ab_update(e->store);
    }
    ab_streamer_destroy(streamer);
}

static void use_sections(explorer *e, ab_handle handle) {
    ab_instance *instance;
    if (explorer_try(e, ab_instance_create(e->store, handle, &instance))) {
        touch(&e->read, instance->dynamic, instance->size);
        ab_instance_destroy(e->store, instance);
    }
    if (explorer_try(e, ab_drop_temporary(e->store, handle))) OK(e->store, ab_restore_temporary(e->store, handle));
}

static void use(explorer *e, ab_handle handle) {
    const void *root = builtin_root(e->store, handle);
    ab_reference_mode mode;
    ab_id id;
    for (ab_slot slot = 0; ab_reference_id(e->store, handle, slot, &id, &mode) == AB_OK; slot++) {
        note(&e->read, id + mode);
        EXPECT(mode != AB_REFERENCE_EAGER || ab_bytes(e->store, ab_reference(e->store, handle, slot), NULL));
    }
    if (!root) return;
    use_sections(e, handle);
    use_asset(&e->read, root);
    if (ab_get_level(e->store, handle)) stream(e, handle);
}

static void load(explorer *e, ab_id id, int keep) {
    ab_entry entry;
    ab_handle handle;
    size_t size = 0;
    if (!explorer_try(e, ab_find(e->store, id, &entry))) return;
    int loaded = explorer_try(e, ab_load(e->store, id, &handle));
    const uint8_t *bytes = ab_bytes(e->store, handle, &size);
    EXPECT(loaded ? bytes && size == entry.size : !bytes);
    read_parts(e, &entry, bytes);
    if (!loaded) return;
    touch(&e->read, bytes, size);
    use(e, handle);
    if (!keep) OK(e->store, ab_release(e->store, handle));
}

void explore_and_close(explorer *e) {
    ab_entry entries[MOST_ENTRIES], found;
    size_t count = 0;
    if (!explorer_try(e, ab_list(e->store, NULL, entries, MOST_ENTRIES, &count))) count = 0;
    for (size_t i = 0; i < count && i < MOST_ENTRIES; i++) {
        look_up(e, &entries[i]);
        load(e, entries[i].id, i % 2 == 0);
    }
    /* These go on where the listing failed. */
    load(e, ab_id_of("wall.png"), 0);
    if (ab_find_name(e->store, "wall", &found) == AB_OK) touch_text(e, found.name);
    ab_collect(e->store);
    run_jobs(e);
    ab_store_destroy(e->store);
    EXPECT(heap_live(&e->heap) == 0);
}
