#include "check.h"

const char *abi_prefab_fault(const ab_prefab *prefab) {
    for (int64_t i = 0; i < prefab->nodes.count; i++) {
        if (!ab_int_within(ab_prefab_nodes(prefab)[i].parent, -1, i - 1)) return "PrefabNode.parent";
    }
    return NULL;
}
