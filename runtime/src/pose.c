/* From a skeleton and a clip to the matrices that skin a mesh. */
#include <string.h>

#include "abuild.h"

ab_matrix ab_transform_matrix(const ab_transform *transform) {
    const float *t = transform->translation, *q = transform->rotation, *s = transform->scale;
    float x = q[0], y = q[1], z = q[2], w = q[3];
    return (ab_matrix){{
        s[0] * (1 - 2 * (y * y + z * z)), s[0] * 2 * (x * y + z * w), s[0] * 2 * (x * z - y * w), 0,
        s[1] * 2 * (x * y - z * w), s[1] * (1 - 2 * (x * x + z * z)), s[1] * 2 * (y * z + x * w), 0,
        s[2] * 2 * (x * z + y * w), s[2] * 2 * (y * z - x * w), s[2] * (1 - 2 * (x * x + y * y)), 0,
        t[0], t[1], t[2], 1,
    }};
}

ab_matrix ab_matrix_multiply(const ab_matrix *outer, const ab_matrix *inner) {
    ab_matrix product;
    for (size_t column = 0; column < 16; column += 4) {
        const float *a = outer->m, *b = inner->m + column;
        for (size_t row = 0; row < 4; row++) {
            product.m[column + row] = a[row] * b[0] + a[4 + row] * b[1] + a[8 + row] * b[2] + a[12 + row] * b[3];
        }
    }
    return product;
}

ab_result ab_skeleton_pose(const ab_skeleton *skeleton, const ab_clip *clip, float seconds, ab_transform *pose,
                           size_t pose_count) {
    if (!skeleton || pose_count < skeleton->bones.count) return AB_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < skeleton->bones.count; i++) {
        const ab_bone *bone = &ab_skeleton_bones(skeleton)[i];
        memcpy(pose[i].translation, bone->translation, sizeof bone->translation);
        memcpy(pose[i].rotation, bone->rotation, sizeof bone->rotation);
        memcpy(pose[i].scale, bone->scale, sizeof bone->scale);
        ab_clip_apply(clip, bone->id, seconds, &pose[i]);
    }
    return AB_OK;
}

ab_result ab_skeleton_matrices(const ab_skeleton *skeleton, const ab_transform *pose, size_t pose_count,
                               ab_matrix *bones, size_t bone_count) {
    if (!skeleton || pose_count < skeleton->bones.count || bone_count < skeleton->bones.count) return AB_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < skeleton->bones.count; i++) {
        int32_t parent = ab_skeleton_bones(skeleton)[i].parent;
        ab_matrix local = ab_transform_matrix(&pose[i]);
        bones[i] = parent < 0 ? local : ab_matrix_multiply(&bones[parent], &local);
    }
    return AB_OK;
}

ab_result ab_skeleton_palette(const ab_skeleton *skeleton, const ab_matrix *bones, size_t bone_count,
                              ab_matrix *joints, size_t joint_count) {
    if (!skeleton || bone_count < skeleton->bones.count || joint_count < skeleton->joints.count) return AB_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < skeleton->joints.count; i++) {
        const ab_joint *joint = &ab_skeleton_joints(skeleton)[i];
        ab_matrix inverse_bind;
        memcpy(inverse_bind.m, joint->inverse_bind, sizeof inverse_bind.m);
        joints[i] = ab_matrix_multiply(&bones[joint->bone], &inverse_bind);
    }
    return AB_OK;
}
