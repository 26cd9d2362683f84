#include "check.h"

const char *abi_clip_fault(const ab_clip *clip) {
    (void)clip;
    return NULL;
}
