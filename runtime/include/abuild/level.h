/* Code generated from level.schema. DO NOT EDIT. */
#ifndef ABUILD_LEVEL_SCHEMA_H
#define ABUILD_LEVEL_SCHEMA_H

#include "versions.h"
#include "mesh.h"
#include "prefab.h"

typedef struct ab_level_cell ab_level_cell;
typedef struct ab_level ab_level;

/* A square of the ground, and the entities that stand on it. */
struct ab_level_cell {
    /* it spans x × cell_size to (x + 1) × cell_size */
    int32_t x;
    int32_t z;
    /* Of its entities, which may reach past the square. One that nests another
     * file's asset counts as its origin alone. */
    ab_bounds bounds;
    /* lazy; its nodes are in the level's space
     * The slot of its prefab. */
    ab_slot entities;
};
AB_ASSERT_SIZE(ab_level_cell, 52);
AB_ASSERT_ALIGNMENT(ab_level_cell, 4);
AB_ASSERT_OFFSET(ab_level_cell, x, x, 0);
AB_ASSERT_OFFSET(ab_level_cell, z, z, 4);
AB_ASSERT_OFFSET(ab_level_cell, bounds, bounds, 8);
AB_ASSERT_OFFSET(ab_level_cell, entities, entities, 48);

/* A world, which may be loaded a cell at a time. */
struct ab_level {
    ab_bounds bounds;
    /* 0 where the level is not split */
    float cell_size;
    /* those that are always loaded, with the level's links and extras
     * The slot of its prefab. */
    ab_slot entities;
    /* those that are not empty, by z and then x */
    ab_pointer cells;
};
#define AB_LEVEL_MAGIC 0x4c564c41u
#define AB_LEVEL_VERSION 1u
AB_ASSERT_SIZE(ab_level, 56);
AB_ASSERT_ALIGNMENT(ab_level, 4);
AB_ASSERT_OFFSET(ab_level, bounds, bounds, 0);
AB_ASSERT_OFFSET(ab_level, cell_size, cell_size, 40);
AB_ASSERT_OFFSET(ab_level, entities, entities, 44);
AB_ASSERT_OFFSET(ab_level, cells, cells, 48);

static inline const ab_level_cell *ab_level_cells(const ab_level *v) {
    return (const ab_level_cell *)ab_pointer_data(&v->cells);
}

static inline int ab_validate_level(ab_validator *c, const ab_level *v);

static inline int ab_validate_level(ab_validator *c, const ab_level *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->cells, AB_SHAPE_ARRAY, 52, 4)) return ab_invalid(c, "Level.cells");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_level(ab_validator *c, const void *root) {
    return ab_validate_level(c, (const ab_level *)root);
}

static inline const ab_asset_type *ab_type_of_level(void) {
    static const ab_asset_type type = {
        "level", AB_LEVEL_MAGIC, AB_LEVEL_VERSION, 56,
        ab_validate_root_of_level, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
