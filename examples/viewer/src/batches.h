/* Chooses what a view sees, and at which level of detail, and draws it in few calls. */
#ifndef VIEWER_BATCHES_H
#define VIEWER_BATCHES_H

#include "mesh.h"

struct view {
    ab_matrix view_projection;
    vec3 eye;
    /* A pixel's width in metres is pixel, plus pixel_growth for each metre from the eye. */
    float pixel, pixel_growth;
};

/* Draws the world with the program that is in use, and returns the number of triangles. */
size_t batches_draw(const struct mesh_pass *pass, const struct world *world, const struct view *view);

#endif
