/* The point of view. */
#ifndef VIEWER_CAMERA_H
#define VIEWER_CAMERA_H

#include "maths.h"

struct camera {
    vec3 eye;
    float yaw, pitch; /* radians: to the left of -Z, and upward */
    float fov;        /* from the bottom to the top */
};

static inline vec3 camera_forward(const struct camera *c) {
    return (vec3){-sinf(c->yaw) * cosf(c->pitch), sinf(c->pitch), -cosf(c->yaw) * cosf(c->pitch)};
}

static inline vec3 camera_right(const struct camera *c) { return (vec3){cosf(c->yaw), 0, -sinf(c->yaw)}; }

/* A prefab's camera, less its roll. */
static inline struct camera camera_at(const ab_matrix *node, float fov) {
    vec3 back = unit(column(node, 2));
    return (struct camera){column(node, 3), atan2f(back.x, back.z), -asinf(clamped(back.y, -1, 1)), fov};
}

/* One that sees all of a sphere, from the front, the right and above. */
static inline struct camera camera_framing(struct sphere bounds, float aspect) {
    struct camera c = {.yaw = 0.6f, .pitch = -0.35f, .fov = 0.6f};
    c.eye = moved(bounds.center, camera_forward(&c), -bounds.radius / sinf(c.fov / 2) / fminf(aspect, 1));
    return c;
}

#endif
