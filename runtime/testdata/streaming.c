/* Walks over "level", whose cells are 10 m wide, and compares the streamer with a
 * scan of every cell. No pak has the cell at (2, 2). */
#include "heap.h"

enum { LOW = -6, SIDE = 12 };
enum { AWAY, LOADED, FAILED };

typedef struct game {
    ab_store *store;
    ab_streamer *streamer;
    int heard[SIDE][SIDE], near[SIDE][SIDE];
} game;

static void arrive(void *user, const ab_cell *cell) {
    game *g = user;
    char name[32];
    (void)snprintf(name, sizeof name, "%d_%d", (int)cell->x, (int)cell->z);
    int *heard = &g->heard[cell->z - LOW][cell->x - LOW], missing = cell->x == 2 && cell->z == 2;
    EXPECT(*heard != LOADED && cell->id == ab_id_of(name));
    EXPECT(cell->result == (missing ? AB_ERROR_NOT_FOUND : AB_OK) && (ab_get_prefab(g->store, cell->entities) == NULL) == missing);
    *heard = missing ? FAILED : LOADED;
}

static void leave(void *user, const ab_cell *cell) {
    game *g = user;
    int *heard = &g->heard[cell->z - LOW][cell->x - LOW];
    EXPECT(*heard == LOADED && ab_get_prefab(g->store, cell->entities));
    *heard = AWAY;
}

static double gap(double at, int cell) { return at < 10 * cell ? 10 * cell - at : at > 10 * cell + 10 ? at - 10 * cell - 10 : 0; }

static void note_move(game *g, const ab_level *level, float x, float z, float radius) {
    for (uint32_t i = 0; i < level->cells.count; i++) {
        const ab_level_cell *c = &ab_level_cells(level)[i];
        double square = gap(x, c->x) * gap(x, c->x) + gap(z, c->z) * gap(z, c->z);
        if (square <= (double)radius * radius) g->near[c->z - LOW][c->x - LOW] = 1;
        if (square > (radius + 10.0) * (radius + 10.0)) g->near[c->z - LOW][c->x - LOW] = 0;
    }
}

static size_t compare(const game *g) {
    ab_cell cells[SIDE * SIDE];
    size_t count = ab_streamer_cells(g->streamer, cells, sizeof cells / sizeof *cells), at = 0;
    for (int z = LOW; z < LOW + SIDE; z++) {
        for (int x = LOW; x < LOW + SIDE; x++) {
            int wanted = g->near[z - LOW][x - LOW] && !(x == 2 && z == 2);
            EXPECT((g->heard[z - LOW][x - LOW] == LOADED) == wanted);
            if (!wanted) continue;
            EXPECT(at < count && cells[at].x == x && cells[at].z == z);
            at++;
        }
    }
    EXPECT(at == count && ab_streamer_pending(g->streamer) == 0 && ab_streamer_cells(g->streamer, NULL, 0) == count);
    return count;
}

static int start(game *g, heap *h, const char *path, ab_handle *level) {
    ab_settings settings = heap_settings(h);
    if (ab_store_create(&settings, &g->store) != AB_OK) return 0;
    RETRY(h, ab_mount(g->store, path, 0));
    RETRY(h, ab_load(g->store, ab_id_of("level"), level));
    RETRY(h, ab_streamer_create(g->store, *level, &(ab_streamer_options){arrive, leave, g, 0}, &g->streamer));
    OK(g->store, ab_release(g->store, *level));
    return 1;
}

static void finish(game *g) {
    ab_streamer_destroy(g->streamer);
    for (int i = 0; i < SIDE * SIDE; i++) EXPECT(g->heard[i / SIDE][i % SIDE] != LOADED);
}

static void walk(const char *path) {
    game g = {0};
    heap h = {0};
    ab_handle level;
    ab_streamer *none;
    EXPECT(start(&g, &h, path, &level));
    uint32_t seed = 1;
    size_t most = 0;
    float x = 0.37f, z = 0.61f;
    for (int step = 0; step < 400; step++) {
        seed = seed * 1664525 + 1013904223;
        x = (step % 40 ? x : 0.37f) + (float)(seed >> 27) - 15.5f;
        z = (step % 40 ? z : 0.61f) + (float)(seed >> 22 & 31) - 15.5f;
        float radius = step == 200 ? 1e30f : (float)(seed >> 17 & 31);
        ab_update(g.store);
        OK(g.store, ab_streamer_move(g.streamer, x, z, radius));
        note_move(&g, ab_get_level(g.store, level), x, z, radius);
        if (step % 3 == 1) continue; /* so that some cells leave while they load */
        while (step % 30 == 0 && ab_streamer_pending(g.streamer)) OK(g.store, ab_streamer_move(g.streamer, x, z, radius));
        OK(g.store, ab_streamer_wait(g.streamer));
        ab_collect(g.store);
        size_t count = compare(&g);
        if (count > most) most = count;
    }
    EXPECT(most == ab_get_level(g.store, level)->cells.count - 1 && g.heard[2 - LOW][2 - LOW] == FAILED);

    ab_cell cell;
    OK(g.store, ab_streamer_move(g.streamer, -3e38f, 3e38f, 0));
    EXPECT(ab_streamer_cells(g.streamer, NULL, 0) == 0);
    EXPECT(ab_streamer_move(g.streamer, strtof("nan", NULL), 0, 1) == AB_ERROR_ARGUMENT);
    EXPECT(ab_streamer_move(g.streamer, 0, 0, -1) == AB_ERROR_ARGUMENT);
    OK(g.store, ab_streamer_move(g.streamer, 15, 5, 0));
    OK(g.store, ab_streamer_wait(g.streamer));
    EXPECT(ab_streamer_cells(g.streamer, &cell, 1) == 1 && cell.x == 1 && cell.z == 0);
    EXPECT(ab_streamer_create(g.store, cell.entities, NULL, &none) == AB_ERROR_ARGUMENT && !none);
    EXPECT(strstr(ab_store_error(g.store), "a prefab, not a level"));
    finish(&g);
    ab_collect(g.store);
    EXPECT(!ab_bytes(g.store, level, NULL) && !ab_bytes(g.store, cell.entities, NULL));
    ab_store_destroy(g.store);
    EXPECT(heap_live(&h) == 0);
}

static void starve(heap *h, void *path) {
    game g = {0};
    ab_handle level;
    if (!start(&g, h, path, &level)) return;
    for (int tries = 0;; tries++) {
        ab_result moved = ab_streamer_move(g.streamer, -20.5f, -20.5f, 22), waited = ab_streamer_wait(g.streamer);
        if (moved == AB_OK && waited == AB_OK) break;
        EXPECT(tries == 0 && heap_failed(h) && (moved == AB_ERROR_MEMORY || waited == AB_ERROR_MEMORY));
    }
    note_move(&g, ab_get_level(g.store, level), -20.5f, -20.5f, 22);
    EXPECT(compare(&g) > 16);
    finish(&g);
    ab_store_destroy(g.store);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    walk(argv[1]);
    heap_starve(starve, argv[1]);
    return 0;
}
