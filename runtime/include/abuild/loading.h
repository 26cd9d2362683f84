/* The call of each frame, loading in the background, and reading parts of assets.
 * Include abuild.h, not this. docs/loading.md is the manual. */
#ifndef ABUILD_LOADING_H
#define ABUILD_LOADING_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Call this once a frame. It runs the callbacks of finished requests, swaps in
 * reloaded assets, and keeps the memory budget. It returns the frame's number, which
 * counts from 1. Called from inside a callback or hook, it only returns that. */
uint64_t ab_update(ab_store *store);

/* Says that nothing, the GPU included, still works on this frame or an earlier one,
 * and so frees the bytes that reloads replaced in them. In a game that never calls
 * this, they stay until the store is destroyed. */
void ab_frame_done(ab_store *store, uint64_t frame);

/* Work in the background. It ends once: by ab_cancel, or else with its callback, or,
 * if it has none, when ab_poll or ab_wait gives its result. Then it is stale for good,
 * as a request of zeros always is. */
typedef struct ab_request {
    uint32_t index;
    uint32_t generation;
} ab_request;

/* How a request ended. It lasts for the callback. */
typedef struct ab_completion {
    ab_request request;
    ab_id id;
    ab_result result;
    ab_handle handle;  /* of a load that succeeded, with a hold that is now the game's */
    const char *error; /* "" on success */
} ab_completion;

/* Zero is the default for every field. */
typedef struct ab_request_options {
    /* The higher starts first, and among equals the earlier. */
    int priority;
    /* Runs inside ab_update, or with AB_ERROR_CANCELLED inside ab_store_destroy. It
     * may call into the store. */
    void (*on_done)(void *user, const ab_completion *completion);
    void *user;
} ab_request_options;

/* Starts an ab_load, which also reads the assets' pages from the disk. options may be
 * NULL, and so may request where there is a callback. If this fails, there is no
 * request and no callback; that an asset is missing is the request's result. */
ab_result ab_load_async(ab_store *store, ab_id id, const ab_request_options *options, ab_request *request);

/* A request's result, or AB_ERROR_PENDING, which is not logged. handle receives a
 * load's asset, and may be NULL for a range. Where there is a callback, that still
 * runs and gets the hold, and handle may be NULL too. */
ab_result ab_poll(ab_store *store, ab_request request, ab_handle *handle);

/* The same, once it has finished. If it has not started, this thread does the work. */
ab_result ab_wait(ab_store *store, ab_request request, ab_handle *handle);

/* Ends a request, finished or not. On AB_OK its callback never runs, it holds nothing,
 * and it writes no more into a range's buffer. One that has ended already gives
 * AB_ERROR_NOT_FOUND, which is not logged. */
ab_result ab_cancel(ab_store *store, ab_request request);

/* Changes the priority of a request, which matters until it starts. It too gives
 * AB_ERROR_NOT_FOUND for one that has ended. */
ab_result ab_prioritize(ab_store *store, ab_request request, int priority);

/* Bytes of an asset after decompression, counted from its start. */
typedef struct ab_range {
    uint64_t offset;
    uint64_t size;
} ab_range;

/* Copies a range of an asset into buffer without loading it, and decompresses only
 * the chunks that it lies in. A range past the end is AB_ERROR_ARGUMENT. */
ab_result ab_read_range(ab_store *store, ab_id id, ab_range range, void *buffer);

/* The same in the background. buffer must last until the request ends. */
ab_result ab_read_range_async(ab_store *store, ab_id id, ab_range range, void *buffer,
                              const ab_request_options *options, ab_request *request);

/* Copies and checks the structs of an asset of a built-in or registered type, without
 * loading it. It leaves out a texture's texels, a mesh's vertices and indices and a
 * sound's samples: those lie past view->size, and are read as ranges. An older version
 * is AB_ERROR_VERSION, since migrating would move them. Close it with ab_view_close. */
ab_result ab_read_head(ab_store *store, ab_id id, ab_view *view);

/* Where a mip's texels lie. The range is empty for a level that the texture lacks. */
ab_range ab_mip_range(const ab_texture *texture, uint32_t level);

/* Where a sound's samples or encoded bytes lie. Its seek points count from there. */
ab_range ab_audio_range(const ab_audio *audio);

#ifdef __cplusplus
}
#endif

#endif
