/* Where each mesh stands at one moment. It is gathered afresh from the prefabs for
 * every frame, so a cell that arrives and a model that is saved need no bookkeeping. */
#ifndef VIEWER_WORLD_H
#define VIEWER_WORLD_H

#include "script.h"

enum { MORPHS = 4 };

/* One copy of a mesh. */
struct item {
    ab_matrix matrix;
    ab_handle handle;
    const ab_mesh *mesh;
    struct sphere bounds;
    float scale;
    bool mirrored;
    int first_joint; /* in the world's joints, or -1 */
    struct morph {
        uint32_t target;
        float weight;
    } morphs[MORPHS]; /* the heaviest first */

    /* The renderer's. */
    uint32_t lod;
    float distance;
};

struct world {
    ab_store *store;
    const struct script *script;
    const char *clip; /* for models that the script leaves alone, or NULL */
    double time;

    struct item *items;
    size_t item_count, item_capacity;
    ab_matrix *joints;
    size_t joint_count;
    ab_matrix camera; /* the first with a perspective */
    float camera_fov; /* 0 if there is none */
};

void world_clear(struct world *world, double time);

/* Adds a prefab or a mesh, and ignores anything else. */
void world_add(struct world *world, ab_handle asset);

/* A sphere around all the items. */
struct sphere world_bounds(const struct world *world);

void world_free(struct world *world);

#endif
