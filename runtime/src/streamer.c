/* Keeps the cells around a point loaded. It remembers cells by their place, never by
 * a pointer into the level, which a reload or a callback may replace. A move costs
 * the cells in reach, whatever the level's size. */
#include <string.h>

#include "store.h"

typedef struct tracked {
    ab_cell cell; /* its result is AB_ERROR_PENDING until it arrives */
    ab_request request;
    int priority;
} tracked;

struct ab_streamer {
    ab_store *store;
    ab_handle level;
    ab_streamer_options options;
    tracked *cells; /* by z and then x */
    size_t count, capacity;
};

/* A circle on the ground, in cells. */
typedef struct reach {
    double x, z, radius;
} reach;

static int64_t place_of(int32_t x, int32_t z) { return (int64_t)z * ((int64_t)1 << 32) + ((int64_t)x - INT32_MIN); }

/* The first of a level's cells that is not before a place. */
static uint32_t level_search(const ab_level *level, int64_t place) {
    uint32_t low = 0;
    for (uint32_t high = level->cells.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const ab_level_cell *cell = &ab_level_cells(level)[middle];
        if (place_of(cell->x, cell->z) < place) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static double gap(double at, int32_t cell) { return at < cell ? cell - at : at > cell + 1.0 ? at - cell - 1 : 0; }

static int within(reach r, double more, int32_t x, int32_t z) {
    return gap(r.x, x) * gap(r.x, x) + gap(r.z, z) * gap(r.z, z) <= (r.radius + more) * (r.radius + more);
}

static int32_t saturate(double value) { return value <= INT32_MIN ? INT32_MIN : value >= INT32_MAX ? INT32_MAX : (int32_t)value; }

static int priority_at(const ab_streamer *s, reach r, int32_t x, int32_t z) {
    double steps = gap(r.x, x) > gap(r.z, z) ? gap(r.x, x) : gap(r.z, z);
    return saturate((double)s->options.priority - saturate(steps) - (steps > 0));
}

/* Takes a cell out of the list before the game hears of it, so that the list is whole. */
static void drop(ab_streamer *s, size_t at) {
    tracked gone = s->cells[at];
    memmove(s->cells + at, s->cells + at + 1, (--s->count - at) * sizeof gone);
    if (gone.cell.result == AB_ERROR_PENDING) (void)ab_cancel(s->store, gone.request);
    if (gone.cell.result != AB_OK) return;
    if (s->options.on_leave) s->options.on_leave(s->options.user, &gone.cell);
    (void)ab_release(s->store, gone.cell.entities);
}

static int is_in_level(const ab_streamer *s, const ab_cell *cell) {
    const ab_level *level = ab_get_level(s->store, s->level);
    uint32_t at = level ? level_search(level, place_of(cell->x, cell->z)) : 0;
    if (!level || at == level->cells.count) return 0;
    const ab_level_cell *found = &ab_level_cells(level)[at];
    ab_id id;
    return found->x == cell->x && found->z == cell->z &&
           ab_reference_id(s->store, s->level, found->entities, &id, NULL) == AB_OK && id == cell->id;
}

static ab_result make_room(ab_streamer *s) {
    if (s->count < s->capacity) return AB_OK;
    size_t capacity = s->capacity ? 2 * s->capacity : 16;
    tracked *cells = abi_allocate(&s->store->host, (uint64_t)capacity * sizeof *cells);
    if (!cells) return AB_ERROR_MEMORY;
    if (s->cells) {
        memcpy(cells, s->cells, s->count * sizeof *cells);
        abi_free(&s->store->host, s->cells, s->capacity * sizeof *cells);
    }
    s->cells = cells;
    s->capacity = capacity;
    return AB_OK;
}

/* Cells are offered in order, and *at follows them through the list. */
static ab_result start(ab_streamer *s, reach r, const ab_level_cell *cell, size_t *at) {
    int64_t place = place_of(cell->x, cell->z);
    while (*at < s->count && place_of(s->cells[*at].cell.x, s->cells[*at].cell.z) < place) ++*at;
    if (*at < s->count && place_of(s->cells[*at].cell.x, s->cells[*at].cell.z) == place) return AB_OK;
    tracked fresh = {.cell = {.x = cell->x, .z = cell->z, .result = AB_ERROR_PENDING}};
    if (ab_reference_id(s->store, s->level, cell->entities, &fresh.cell.id, NULL) != AB_OK) return AB_OK;
    fresh.priority = priority_at(s, r, cell->x, cell->z);
    ABI_TRY(make_room(s));
    ABI_TRY(ab_load_async(s->store, fresh.cell.id, &(ab_request_options){.priority = fresh.priority}, &fresh.request));
    memmove(s->cells + *at + 1, s->cells + *at, (s->count++ - *at) * sizeof fresh);
    s->cells[*at] = fresh;
    return AB_OK;
}

static ab_result start_near(ab_streamer *s, const ab_level *level, reach r) {
    int32_t west = saturate(r.x - r.radius - 2), east = saturate(r.x + r.radius + 1), south = saturate(r.z + r.radius + 1);
    uint32_t i = level_search(level, place_of(west, saturate(r.z - r.radius - 2)));
    for (size_t at = 0; i < level->cells.count && ab_level_cells(level)[i].z <= south; i++) {
        const ab_level_cell *cell = &ab_level_cells(level)[i];
        uint32_t next = i + 1;
        if (cell->x < west) {
            next = level_search(level, place_of(west, cell->z));
        } else if (cell->x > east) {
            if (cell->z == INT32_MAX) break;
            next = level_search(level, place_of(west, cell->z + 1));
        } else if (within(r, 0, cell->x, cell->z)) {
            ABI_TRY(start(s, r, cell, &at));
        }
        if (next > i + 1) i = next - 1;
    }
    return AB_OK;
}

/* A cell that failed for want of memory is forgotten, so that the next move starts it again. */
static ab_result take_in(ab_streamer *s, ab_result (*finish)(ab_store *, ab_request, ab_handle *)) {
    ab_result result = AB_OK;
    for (size_t i = 0; i < s->count; i++) {
        ab_cell *cell = &s->cells[i].cell;
        if (cell->result != AB_ERROR_PENDING) continue;
        cell->result = finish(s->store, s->cells[i].request, &cell->entities);
        if (cell->result == AB_ERROR_MEMORY) {
            result = AB_ERROR_MEMORY;
            drop(s, i--);
        } else if (cell->result != AB_ERROR_PENDING && s->options.on_arrive) {
            s->options.on_arrive(s->options.user, cell);
        }
    }
    return result;
}

ab_result ab_streamer_create(ab_store *store, ab_handle level, const ab_streamer_options *options,
                             ab_streamer **streamer) {
    if (streamer) *streamer = NULL;
    ABI_NEED(store, streamer);
    ABI_TRY(ab_retain(store, level));
    ab_result result = AB_OK;
    if (!ab_get_level(store, level)) {
        result = ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_streamer_create: the asset is a %s, not a level",
                          ab_entry_of(store, level)->type);
    } else if ((*streamer = abi_allocate(&store->host, sizeof **streamer)) == NULL) {
        result = AB_ERROR_MEMORY;
    } else {
        **streamer = (ab_streamer){.store = store, .level = level};
        if (options) (*streamer)->options = *options;
    }
    if (result != AB_OK) (void)ab_release(store, level);
    return result;
}

ab_result ab_streamer_move(ab_streamer *streamer, float x, float z, float radius) {
    if (!streamer) return AB_ERROR_ARGUMENT;
    const ab_level *level = ab_get_level(streamer->store, streamer->level);
    if (!level || !(x * 0 == 0 && z * 0 == 0 && radius >= 0)) {
        return ABI_FAIL(&streamer->store->host, AB_ERROR_ARGUMENT, "ab_streamer_move: %s",
                        level ? "x and z must be finite, and the radius 0 or more" : "the level was released too often");
    }
    double size = level->cell_size > 0 ? level->cell_size : 1;
    reach r = {x / size, z / size, radius / size};
    for (size_t i = streamer->count; i-- > 0;) {
        tracked *t = &streamer->cells[i];
        int priority = priority_at(streamer, r, t->cell.x, t->cell.z);
        if (!within(r, 1, t->cell.x, t->cell.z) || !is_in_level(streamer, &t->cell)) {
            drop(streamer, i);
        } else if (t->cell.result == AB_ERROR_PENDING && t->priority != priority) {
            t->priority = priority;
            (void)ab_prioritize(streamer->store, t->request, priority);
        }
    }
    level = ab_get_level(streamer->store, streamer->level);
    ab_result started = level ? start_near(streamer, level, r) : AB_OK, taken = take_in(streamer, ab_poll);
    return started != AB_OK ? started : taken;
}

ab_result ab_streamer_wait(ab_streamer *streamer) { return streamer ? take_in(streamer, ab_wait) : AB_ERROR_ARGUMENT; }

size_t ab_streamer_pending(const ab_streamer *streamer) {
    size_t count = 0;
    for (size_t i = 0; streamer && i < streamer->count; i++) count += streamer->cells[i].cell.result == AB_ERROR_PENDING;
    return count;
}

size_t ab_streamer_cells(const ab_streamer *streamer, ab_cell *cells, size_t capacity) {
    size_t count = 0;
    for (size_t i = 0; streamer && i < streamer->count; i++) {
        if (streamer->cells[i].cell.result != AB_OK) continue;
        if (cells && count < capacity) cells[count] = streamer->cells[i].cell;
        count++;
    }
    return count;
}

void ab_streamer_destroy(ab_streamer *streamer) {
    if (!streamer) return;
    abi_host *host = &streamer->store->host;
    while (streamer->count) drop(streamer, streamer->count - 1);
    (void)ab_release(streamer->store, streamer->level);
    if (streamer->cells) abi_free(host, streamer->cells, streamer->capacity * sizeof *streamer->cells);
    abi_free(host, streamer, sizeof *streamer);
}
