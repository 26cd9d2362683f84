/* Loads a level's cells around a point that moves, such as the camera.
 *
 * A streamer serves the thread that calls ab_update. Destroy it before its store.
 * Include abuild.h, not this. docs/levels.md is the manual. */
#ifndef ABUILD_STREAMING_H
#define ABUILD_STREAMING_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ab_streamer ab_streamer;

/* A cell that is loaded, or that could not be. */
typedef struct ab_cell {
    int32_t x, z;
    ab_id id;
    ab_handle entities; /* its prefab, which the streamer holds; stale if it failed */
    ab_result result;
} ab_cell;

/* Zero is the default for every field. The callbacks run inside ab_streamer_move,
 * ab_streamer_wait and ab_streamer_destroy. They may call into the store, but not those three. */
typedef struct ab_streamer_options {
    /* A cell has loaded, or has failed: then it is tried again after it has left. */
    void (*on_arrive)(void *user, const ab_cell *cell);
    /* A cell that arrived is about to be released. */
    void (*on_leave)(void *user, const ab_cell *cell);
    void *user;
    /* Of the cell under the point. It falls by one with each cell of distance. */
    int priority;
} ab_streamer_options;

/* level is a loaded level, which the streamer holds too. options may be NULL. */
ab_result ab_streamer_create(ab_store *store, ab_handle level, const ab_streamer_options *options,
                             ab_streamer **streamer);

/* Call this once a frame, after ab_update. It starts to load each cell whose square is
 * within radius metres of (x, z), takes in those that have loaded, and releases those
 * that are farther than radius and one more cell; ab_collect then frees them. It
 * follows a level that has been reloaded. */
ab_result ab_streamer_move(ab_streamer *streamer, float x, float z, float radius);

/* Blocks until every cell that was started has arrived, as behind a loading screen. */
ab_result ab_streamer_wait(ab_streamer *streamer);

/* How many cells are still loading. */
size_t ab_streamer_pending(const ab_streamer *streamer);

/* Copies up to capacity of the loaded cells, by z and then x, and returns how many there are. */
size_t ab_streamer_cells(const ab_streamer *streamer, ab_cell *cells, size_t capacity);

/* Cancels and releases every cell. streamer may be NULL. */
void ab_streamer_destroy(ab_streamer *streamer);

#ifdef __cplusplus
}
#endif

#endif
