#include "check.h"

const char *abi_skeleton_fault(const ab_skeleton *skeleton) {
    (void)skeleton;
    return NULL;
}
