#include "check.h"

const char *abi_prefab_fault(const ab_prefab *prefab) {
    for (int64_t i = 0; i < prefab->nodes.count; i++) {
        const ab_prefab_node *node = &ab_prefab_nodes(prefab)[i];
        if (!ab_int_within(node->parent, -1, i - 1)) return "PrefabNode.parent";
        if (!ab_int_within(node->skin, -1, (int64_t)prefab->skins.count - 1)) return "PrefabNode.skin";
        if (!ab_int_within(node->camera, -1, (int64_t)prefab->cameras.count - 1)) return "PrefabNode.camera";
        if (!ab_int_within(node->light, -1, (int64_t)prefab->lights.count - 1)) return "PrefabNode.light";
    }
    for (uint32_t i = 0; i < prefab->skins.count; i++) {
        const ab_prefab_skin *skin = &ab_prefab_skins(prefab)[i];
        for (uint32_t j = 0; j < skin->nodes.count; j++) {
            if (ab_prefab_skin_nodes(skin)[j] >= prefab->nodes.count) return "PrefabSkin.nodes";
        }
    }
    return NULL;
}
