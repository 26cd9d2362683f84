/* Several mounts at once: priorities, filters, patches, names and the overlay, over the
 * paks of shelf in mounts_test.go. */
#include "racing.h"

#include "../src/store.h"
#include "heap.h"

#define SKY "levels/sky.png"

typedef struct shelf {
    const char *dir;
    heap *h;
    ab_store *store;
    int stop;
} shelf;

static ab_result try_mount(const shelf *s, const char *file, ab_mount_options options, ab_mount_id *id) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", s->dir, file);
    options.name = file;
    return ab_mount_path(s->store, path, &options, id);
}

static ab_mount_id mount_with(const shelf *s, const char *file, ab_mount_options options) {
    ab_mount_id id;
    RETRY(s->h, try_mount(s, file, options, &id));
    return id;
}

static ab_mount_id mount(const shelf *s, const char *file, int priority) {
    return mount_with(s, file, (ab_mount_options){.priority = priority});
}

/* Expects a call to fail with words in its message, once it has its memory. */
#define FAILS(s, want, words, call)                                          \
    do {                                                                     \
        ab_result got_ = (call);                                             \
        if (got_ == AB_ERROR_MEMORY && heap_failed((s)->h)) got_ = (call);   \
        EXPECT(got_ == (want) && strstr(ab_store_error((s)->store), words)); \
    } while (0)

static int says(const shelf *s, ab_handle asset, const char *text) {
    size_t size;
    const void *bytes = ab_bytes(s->store, asset, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static int reads(const shelf *s, const char *name, const char *text) {
    ab_handle asset;
    RETRY(s->h, ab_load(s->store, ab_id_of(name), &asset));
    int same = says(s, asset, text);
    OK(s->store, ab_release(s->store, asset));
    ab_collect(s->store);
    return same;
}

static int finds(const shelf *s, const char *short_name, const char *name) {
    ab_entry entry;
    ab_result result = ab_find_name(s->store, short_name, &entry);
    if (result == AB_ERROR_MEMORY) result = ab_find_name(s->store, short_name, &entry);
    return name ? result == AB_OK && entry.id == ab_id_of(name) : result == AB_ERROR_NOT_FOUND;
}

static size_t count_of(const shelf *s, const char *type) {
    size_t count;
    OK(s->store, ab_list(s->store, type, NULL, 0, &count));
    return count;
}

static void count_closing(void *closed) { ++*(int *)closed; }

static void priorities(shelf *s) {
    int closed = 0;
    ab_handle held;
    ab_mount_id found, v1 = mount(s, "v1.pak", 0), low = mount(s, "mod.pak", -1);
    EXPECT(reads(s, SKY, "v1"));
    ab_mount_options options = {.on_close = count_closing, .user = &closed};
    FAILS(s, AB_ERROR_IO, "no such file", try_mount(s, "none.pak", options, NULL));
    FAILS(s, AB_ERROR_MISSING_BASE, "2-3.pak is a patch", try_mount(s, "2-3.pak", options, NULL));
    ab_mount_id later = mount_with(s, "mod.pak", options);
    EXPECT(count_of(s, NULL) == 12 && count_of(s, "part") == 1 && count_of(s, "mesh") == 0);
    EXPECT(ab_find_mount(s->store, "mod.pak", &found) == AB_OK && found == later);

    RETRY(s->h, ab_load(s->store, ab_id_of(SKY), &held));
    OK(s->store, ab_unmount(s->store, later));
    FAILS(s, AB_ERROR_ARGUMENT, "no such mount", ab_unmount(s->store, later));
    EXPECT(says(s, held, "mod") && reads(s, "wind.wav", "v1") && closed == 0);
    OK(s->store, ab_release(s->store, held));
    EXPECT(ab_collect(s->store) == 1 && closed == 1 && reads(s, SKY, "v1"));

    OK(s->store, ab_unmount(s->store, v1));
    EXPECT(reads(s, SKY, "mod"));
    OK(s->store, ab_unmount(s->store, low));
    EXPECT(count_of(s, NULL) == 0);
    FAILS(s, AB_ERROR_NOT_FOUND, "mod.pak", ab_find_mount(s->store, "mod.pak", &found));
}

static void filters(shelf *s) {
    ab_entry entry;
    mount_with(s, "v1.pak", (ab_mount_options){.extensions = "wav, *.GLTF;.tar.gz"});
    EXPECT(count_of(s, NULL) == 5 && finds(s, "take#2", "C#/take#2.WAV") && finds(s, "sky", NULL));
    EXPECT(ab_find_guid(s->store, (ab_guid){{7}}, &entry) == AB_ERROR_NOT_FOUND);
    mount_with(s, "mod", (ab_mount_options){.priority = 1, .extensions = "png"});
    EXPECT(reads(s, SKY, "mod") && reads(s, "wind.wav", "v1"));
    mount(s, "1-2.pak", 0);
    EXPECT(finds(s, "after.txt", NULL) && finds(s, "wind.wav", NULL));
    FAILS(s, AB_ERROR_UNSUPPORTED, "has no names", try_mount(s, "2-stripped.pak", (ab_mount_options){0}, NULL));
    FAILS(s, AB_ERROR_UNSUPPORTED, "has no names", try_mount(s, "stripped.pak", (ab_mount_options){.extensions = "png"}, NULL));
}

static void names(shelf *s) {
    ab_entry entry, two[3] = {{0}};
    size_t count;
    mount(s, "v1.pak", 0);
    mount(s, "mod", 1);
    EXPECT(finds(s, SKY, SKY) && finds(s, "sky.png", SKY) && finds(s, "sky", SKY) && finds(s, "levels/sky", SKY));
    RETRY(s->h, ab_find_name(s->store, "sky", &entry));
    EXPECT(entry.size == strlen("mod"));
    EXPECT(finds(s, "forest", "levels/forest.gltf") && finds(s, "forest.gltf#mesh/Birch.png", "levels/forest.gltf#mesh/Birch.png"));
    EXPECT(finds(s, "a.tar", "data/a.tar.gz") && finds(s, "LICENSE", "LICENSE") && finds(s, "tree.png", "tree.png"));
    EXPECT(finds(s, "", NULL) && finds(s, "ky", NULL) && finds(s, "Sky", NULL) && finds(s, "ui/sky.png", NULL) && finds(s, "Birch", NULL));
    FAILS(s, AB_ERROR_AMBIGUOUS, "icon.png fits both items/icon.png and ui/icon.png", ab_find_name(s->store, "icon.png", &entry));
    FAILS(s, AB_ERROR_AMBIGUOUS, "levels/tree.obj and tree.png", ab_find_name(s->store, "tree", &entry));
    RETRY(s->h, ab_list(s->store, "raw", two, 2, &count));
    EXPECT(count == 11 && two[0].id == ab_id_of(SKY) && two[1].size == strlen("mod") && two[2].id == 0);
    mount(s, "stripped.pak", 0);
    EXPECT(finds(s, "levels/moon.png", "levels/moon.png"));
    FAILS(s, AB_ERROR_NOT_FOUND, "needs the full name", ab_find_name(s->store, "moon", &entry));
}

static void patches(shelf *s) {
    ab_entry entry;
    ab_mount_id v1 = mount(s, "v1.pak", 0), first = mount(s, "1-2.pak", -9);
    EXPECT(reads(s, SKY, "v2") && finds(s, "wind", NULL) && finds(s, "before", NULL) && count_of(s, NULL) == 11);
    EXPECT(ab_find_guid(s->store, (ab_guid){{7}}, &entry) == AB_OK && strcmp(entry.name, "after.txt") == 0);
    FAILS(s, AB_ERROR_MISSING_BASE, "already patched", try_mount(s, "1-2.pak", (ab_mount_options){0}, NULL));
    ab_mount_id low = mount(s, "mod.pak", -1);
    EXPECT(reads(s, SKY, "v2") && reads(s, "wind.wav", "mod"));
    ab_mount_id high = mount(s, "mod.pak", 1), second = mount(s, "2-3.pak", 9);
    EXPECT(reads(s, "wind.wav", "mod"));
    OK(s->store, ab_unmount(s->store, high));
    EXPECT(reads(s, "wind.wav", "v3"));
    FAILS(s, AB_ERROR_ARGUMENT, "v1.pak is patched: unmount 2-3.pak first", ab_unmount(s->store, v1));
    OK(s->store, ab_unmount(s->store, second));
    OK(s->store, ab_unmount(s->store, first));
    OK(s->store, ab_unmount(s->store, low));
    EXPECT(reads(s, SKY, "v1") && finds(s, "before", "before.txt"));
}

static void put(const shelf *s, const char *name, const char *text) {
    size_t size = strlen(text);
    abi_row row, model = {.entry = {ab_id_of(name), {{9}}, name, "raw", size, 0}, .stored_size = size};
    RETRY(s->h, abi_overlay_make(s->store->mounts, &model, text, &row));
    OK(s->store, abi_overlay_apply(s->store->mounts, &(abi_overlay_edit){row.entry.id, &row, 0}, 1));
    abi_row_release(&row);
}

static void overlay(shelf *s) {
    ab_entry entry;
    abi_overlay_edit edits[] = {{ab_id_of("before.txt"), NULL, 1}, {ab_id_of(SKY), NULL, 0}};
    mount(s, "v1.pak", 0);
    put(s, SKY, "one");
    EXPECT(reads(s, SKY, "one") && ab_find_guid(s->store, (ab_guid){{9}}, &entry) == AB_OK);
    size_t live = heap_live(s->h);
    put(s, SKY, "two");
    EXPECT(heap_live(s->h) == live || heap_failed(s->h));
    EXPECT(reads(s, SKY, "two") && strcmp(entry.name, SKY) == 0);
    put(s, "new/star.png", "star");
    EXPECT(finds(s, "star", "new/star.png") && finds(s, "sky", SKY) && count_of(s, NULL) == 13);
    RETRY(s->h, abi_overlay_apply(s->store->mounts, edits, 2));
    EXPECT(reads(s, SKY, "v1") && finds(s, "before", NULL) && count_of(s, NULL) == 12);
    EXPECT(ab_find_guid(s->store, (ab_guid){{7}}, &entry) == AB_ERROR_NOT_FOUND);
}

static void write_sky(const shelf *s, const char *text) {
    char path[1024];
    snprintf(path, sizeof path, "%s/mod/" SKY, s->dir);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void editing(shelf *s) {
    ab_handle held;
    mount(s, "mod", 0);
    RETRY(s->h, ab_load(s->store, ab_id_of(SKY), &held));
    write_sky(s, "edited");
    EXPECT(says(s, held, "mod"));
    OK(s->store, ab_release(s->store, held));
    EXPECT(ab_collect(s->store) == 1 && reads(s, SKY, "edited"));
    write_sky(s, "mod");
}

static void on_demand(shelf *s) {
    mount_with(s, "v1.pak", (ab_mount_options){.map_on_demand = 1, .verify_all = 1});
    mount_with(s, "1-2.pak", (ab_mount_options){.map_on_demand = 1});
    EXPECT(reads(s, SKY, "v2") && reads(s, "levels/forest.gltf", "levels/forest.gltf"));
}

/* Whatever comes and goes above it, some mount always has the sky. */
static void keep_loading(void *user) {
    shelf *s = user;
    do {
        ab_handle sky;
        EXPECT(finds(s, "sky", SKY) && count_of(s, NULL) > 0);
        OK(s->store, ab_load(s->store, ab_id_of(SKY), &sky));
        EXPECT(says(s, sky, "v1") || says(s, sky, "v2") || says(s, sky, "mod") || says(s, sky, "put"));
        OK(s->store, ab_release(s->store, sky));
        ab_collect(s->store);
    } while (!counter_get(&s->stop));
}

static void racing(shelf *s) {
    test_thread threads[2];
    mount(s, "v1.pak", 0);
    for (int i = 0; i < 2; i++) thread_start(&threads[i], keep_loading, s);
    for (int i = 0; i < 24; i++) {
        ab_mount_id patch = mount_with(s, "1-2.pak", (ab_mount_options){.map_on_demand = i % 2});
        ab_mount_id mod = mount(s, i % 4 ? "mod.pak" : "mod", i % 3 - 1);
        put(s, SKY, "put");
        OK(s->store, ab_unmount(s->store, patch));
        OK(s->store, abi_overlay_apply(s->store->mounts, &(abi_overlay_edit){ab_id_of(SKY), NULL, 0}, 1));
        OK(s->store, ab_unmount(s->store, mod));
    }
    counter_add(&s->stop, 1);
    for (int i = 0; i < 2; i++) thread_join(&threads[i]);
}

typedef struct scene {
    const char *dir;
    void (*play)(shelf *s);
} scene;

static void stage(heap *h, void *user) {
    const scene *sc = user;
    shelf s = {.dir = sc->dir, .h = h};
    ab_settings settings = heap_settings(h);
    RETRY(h, ab_store_create(&settings, &s.store));
    sc->play(&s);
    ab_store_destroy(s.store);
    EXPECT(heap_live(h) == 0);
}

int main(int argc, char **argv) {
    void (*const plays[])(shelf *) = {priorities, filters, names, patches, overlay, editing, on_demand};
    EXPECT(argc == 2);
    for (size_t i = 0; i < sizeof plays / sizeof *plays; i++) heap_starve(stage, &(scene){argv[1], plays[i]});
    stage(&(heap){0}, &(scene){argv[1], racing});
    return 0;
}
