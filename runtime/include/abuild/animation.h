/* Plays clips. These read the assets in place, allocate nothing, and may be called
 * from any thread. Matrices are 16 floats, column by column.
 * Include abuild.h, not this. docs/animation.md has the arithmetic. */
#ifndef ABUILD_ANIMATION_H
#define ABUILD_ANIMATION_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A node is scaled, then rotated, then moved, within its parent. */
typedef struct ab_transform {
    float translation[3];
    float rotation[4]; /* a unit quaternion: x, y, z, w */
    float scale[3];
} ab_transform;

typedef struct ab_matrix {
    float m[16];
} ab_matrix;

/* The track that moves a property of the bone or node whose id is target, or NULL.
 * clip may be NULL. */
const ab_track *ab_clip_find(const ab_clip *clip, uint64_t target, ab_track_property property);

/* Writes a track's value at a time: its components, or the first capacity of them.
 * Returns how many it wrote, which is 0 for a NULL track. Time does not wrap. */
size_t ab_track_sample(const ab_track *track, float seconds, float *value, size_t capacity);

/* Overwrites those parts of a transform that a clip moves for target. */
void ab_clip_apply(const ab_clip *clip, uint64_t target, float seconds, ab_transform *transform);

ab_matrix ab_transform_matrix(const ab_transform *transform);

/* The matrix that applies inner and then outer. */
ab_matrix ab_matrix_multiply(const ab_matrix *outer, const ab_matrix *inner);

/* The next three fill arrays of the caller's, each given with its length. They return
 * AB_ERROR_ARGUMENT, and write nothing, if an array is too short for the skeleton. */

/* Each bone's transform at a time. A NULL clip gives the rest pose. */
ab_result ab_skeleton_pose(const ab_skeleton *skeleton, const ab_clip *clip, float seconds, ab_transform *pose,
                           size_t pose_count);

/* Each bone's matrix in the model's space, from a pose, which a game may have blended. */
ab_result ab_skeleton_matrices(const ab_skeleton *skeleton, const ab_transform *pose, size_t pose_count,
                               ab_matrix *bones, size_t bone_count);

/* Each joint's matrix for the vertex shader, from the bones' matrices. */
ab_result ab_skeleton_palette(const ab_skeleton *skeleton, const ab_matrix *bones, size_t bone_count,
                              ab_matrix *joints, size_t joint_count);

#ifdef __cplusplus
}
#endif

#endif
