#include "check.h"

const char *abi_skeleton_fault(const ab_skeleton *skeleton) {
    for (int64_t i = 0; i < skeleton->bones.count; i++) {
        if (!ab_int_within(ab_skeleton_bones(skeleton)[i].parent, -1, i - 1)) return "Bone.parent";
    }
    for (uint32_t i = 0; i < skeleton->joints.count; i++) {
        if (ab_skeleton_joints(skeleton)[i].bone >= skeleton->bones.count) return "Joint.bone";
    }
    return NULL;
}
