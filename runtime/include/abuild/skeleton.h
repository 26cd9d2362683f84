/* Code generated from skeleton.schema. DO NOT EDIT. */
#ifndef ABUILD_SKELETON_SCHEMA_H
#define ABUILD_SKELETON_SCHEMA_H

#include "versions.h"

typedef struct ab_bone ab_bone;
typedef struct ab_joint ab_joint;
typedef struct ab_skeleton ab_skeleton;

/* A bone at rest. It is scaled, then rotated, then moved, within its parent. */
struct AB_ALIGNED_8 ab_bone {
    /* that of its node in the prefab, and the target of the tracks that move it */
    uint64_t id;
    ab_pointer name;
    /* the index of an earlier bone, or -1 */
    int32_t parent;
    float translation[3];
    /* a unit quaternion: x, y, z, w */
    float rotation[4];
    float scale[3];
    uint8_t pad60_[4];
};
AB_ASSERT_SIZE(ab_bone, 64);
AB_ASSERT_ALIGNMENT(ab_bone, 8);
AB_ASSERT_OFFSET(ab_bone, id, id, 0);
AB_ASSERT_OFFSET(ab_bone, name, name, 8);
AB_ASSERT_OFFSET(ab_bone, parent, parent, 16);
AB_ASSERT_OFFSET(ab_bone, translation, translation, 20);
AB_ASSERT_OFFSET(ab_bone, rotation, rotation, 32);
AB_ASSERT_OFFSET(ab_bone, scale, scale, 48);

/* A bone that vertices follow. */
struct ab_joint {
    uint32_t bone;
    /* from the mesh's space to the bone's, column by column */
    float inverse_bind[16];
};
AB_ASSERT_SIZE(ab_joint, 68);
AB_ASSERT_ALIGNMENT(ab_joint, 4);
AB_ASSERT_OFFSET(ab_joint, bone, bone, 0);
AB_ASSERT_OFFSET(ab_joint, inverse_bind, inverse_bind, 4);

/* The bones that a skinned mesh hangs on. A vertex lands at the sum, over its
 * joints, of weight × the bone's matrix in the model × inverse_bind × position. */
struct ab_skeleton {
    /* the joints and all their ancestors, parents first */
    ab_pointer bones;
    /* in the order that vertices count them */
    ab_pointer joints;
    /* the source's, as JSON; or empty */
    ab_pointer extras;
};
#define AB_SKELETON_MAGIC 0x4c4b5341u
#define AB_SKELETON_VERSION 1u
AB_ASSERT_SIZE(ab_skeleton, 24);
AB_ASSERT_ALIGNMENT(ab_skeleton, 4);
AB_ASSERT_OFFSET(ab_skeleton, bones, bones, 0);
AB_ASSERT_OFFSET(ab_skeleton, joints, joints, 8);
AB_ASSERT_OFFSET(ab_skeleton, extras, extras, 16);

static inline const char *ab_bone_name(const ab_bone *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_bone *ab_skeleton_bones(const ab_skeleton *v) {
    return (const ab_bone *)ab_pointer_data(&v->bones);
}

static inline const ab_joint *ab_skeleton_joints(const ab_skeleton *v) {
    return (const ab_joint *)ab_pointer_data(&v->joints);
}

static inline const char *ab_skeleton_extras(const ab_skeleton *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline int ab_validate_bone(ab_validator *c, const ab_bone *v);
static inline int ab_validate_skeleton(ab_validator *c, const ab_skeleton *v);

static inline int ab_validate_bone(ab_validator *c, const ab_bone *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Bone.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_skeleton(ab_validator *c, const ab_skeleton *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->bones, AB_SHAPE_ARRAY, 64, 8)) return ab_invalid(c, "Skeleton.bones");
    {
        const ab_bone *p1 = (const ab_bone *)c->target;
        for (size_t i2 = 0; i2 < v->bones.count; i2++) {
            if (!ab_validate_bone(c, &p1[i2])) return ab_invalid(c, "Skeleton.bones");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->joints, AB_SHAPE_ARRAY, 68, 4)) return ab_invalid(c, "Skeleton.joints");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Skeleton.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_skeleton(ab_validator *c, const void *root) {
    return ab_validate_skeleton(c, (const ab_skeleton *)root);
}

static inline const ab_asset_type *ab_type_of_skeleton(void) {
    static const ab_asset_type type = {
        "skeleton", AB_SKELETON_MAGIC, AB_SKELETON_VERSION, 24,
        ab_validate_root_of_skeleton, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
