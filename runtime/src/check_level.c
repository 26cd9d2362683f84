#include "check.h"

const char *abi_level_fault(const ab_level *level) {
    (void)level;
    return NULL;
}
