/* The viewer, apart from where its pixels and its sound go. */
#ifndef VIEWER_VIEWER_H
#define VIEWER_VIEWER_H

#include "flat.h"
#include "render.h"

struct viewer {
    struct options options;
    ab_store *store;
    ab_handle subject, scene;
    ab_streamer *streamer; /* NULL unless the subject is a level */
    uint64_t frame;
    size_t cells;
    bool cell_left; /* since the last collection */

    struct script script;
    struct world world;
    struct camera camera;
    bool steered; /* the camera is the user's, and no longer the scene's */
    float speed;  /* that suits the subject's size, in metres a second */

    struct programs programs;
    struct renderer renderer;
    struct flat flat;

    bool changed, shaders_changed; /* by watch, since the last update */
    char build_errors[4096], refusal[512];
};

/* Needs a current OpenGL context. It reports a failure. Either way, close the viewer. */
bool viewer_open(struct viewer *viewer, const struct options *options);

/* Takes in saves and cells, and sets the world to a time. With wait, it waits for the
 * cells in reach. It returns whether watch has changed anything. */
bool viewer_update(struct viewer *viewer, double time, bool wait);

void viewer_draw(struct viewer *viewer);

/* Writes stereo frames at MIX_RATE. */
void viewer_mix(struct viewer *viewer, uint64_t first_frame, int16_t *samples, size_t frames);

void viewer_close(struct viewer *viewer);

#endif
