/* Code generated from collider.schema. DO NOT EDIT. */
#ifndef ABUILD_COLLIDER_SCHEMA_H
#define ABUILD_COLLIDER_SCHEMA_H

#include "layout.h"
#include "mesh.h"

typedef struct ab_collider ab_collider;

/* A shape for physics, in the space of the node that holds it. */
struct ab_collider {
    ab_bounds bounds;
};
#define AB_COLLIDER_MAGIC 0x4c4f4341u
#define AB_COLLIDER_VERSION 1u
AB_ASSERT_SIZE(ab_collider, 40);
AB_ASSERT_OFFSET(ab_collider, bounds, bounds, 0);

static inline int ab_validate_collider(ab_validator *c, const ab_collider *v);

static inline int ab_validate_collider(ab_validator *c, const ab_collider *v) {
    (void)c, (void)v;
    return 1;
}

#endif
