/* Draws a world: the sun's shadows, the meshes and the sky, and then the pixels. */
#ifndef VIEWER_RENDER_H
#define VIEWER_RENDER_H

#include "camera.h"
#include "options.h"
#include "programs.h"
#include "scene_types.h"
#include "world.h"

struct renderer {
    GLuint vertex_array, framebuffer, shadow_framebuffer;
    GLuint frame_block, draw_block, instances;
    GLuint light, depths, shadows, joints;
    int width, height, shadow_size; /* of those textures */
    size_t triangles;               /* in the last frame, not counting its shadows */
};

/* All that a frame depends on. */
struct shot {
    const struct options *options;
    const struct programs *programs;
    const struct world *world;
    const struct camera *camera;
    const viewer_scene *scene;
    ab_handle sky;
};

void renderer_init(struct renderer *renderer);

/* Draws into the default framebuffer. */
void renderer_draw(struct renderer *renderer, const struct shot *shot);

#endif
