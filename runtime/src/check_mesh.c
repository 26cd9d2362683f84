#include "check.h"

static uint32_t component_size(ab_vertex_component component) {
    switch (component) {
    case AB_VERTEX_COMPONENT_UNORM8:
    case AB_VERTEX_COMPONENT_SNORM8:
    case AB_VERTEX_COMPONENT_UINT8: return 1;
    case AB_VERTEX_COMPONENT_FLOAT32: return 4;
    default: return 2;
    }
}

static int attribute_fits(const ab_mesh *mesh, const ab_submesh *submesh, const ab_vertex_attribute *a) {
    uint64_t last = submesh->vertex_count ? submesh->vertex_count - 1 : 0, size = component_size(a->component);
    if (a->offset % size || a->stride % size) return 0;
    return a->offset + last * a->stride + size * a->components <= mesh->vertices.count;
}

static const char *submesh_fault(const ab_mesh *mesh, const ab_submesh *submesh) {
    for (uint32_t i = 0; i < submesh->attributes.count; i++) {
        if (!attribute_fits(mesh, submesh, &ab_submesh_attributes(submesh)[i])) return "Submesh.attributes";
    }
    for (uint32_t i = 0; i < submesh->morphs.count; i++) {
        const ab_morph_delta *morph = &ab_submesh_morphs(submesh)[i];
        if (morph->target >= mesh->targets.count) return "MorphDelta.target";
        if (!attribute_fits(mesh, submesh, &morph->attribute)) return "MorphDelta.attribute";
    }
    /* A game picks one level for the whole mesh. */
    if (submesh->lods.count != ab_mesh_submeshes(mesh)->lods.count) return "Submesh.lods";
    if (submesh->lods.count == 0 || submesh->index_offset % submesh->index_format) return "Submesh.lods";
    for (uint32_t i = 0; i < submesh->lods.count; i++) {
        const ab_mesh_lod *lod = &ab_submesh_lods(submesh)[i];
        uint64_t end = (uint64_t)lod->first_index + lod->index_count;
        if (submesh->index_offset + end * submesh->index_format > mesh->indices.count) return "Submesh.lods";
    }
    return NULL;
}

const char *abi_mesh_fault(const ab_mesh *mesh) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < mesh->submeshes.count; i++) fault = submesh_fault(mesh, &ab_mesh_submeshes(mesh)[i]);
    return fault;
}
