/* A schema checks each field alone. These check the fields that a game multiplies
 * and adds to index another array, so that it can trust those too. */
#include "payload.h"

static uint64_t blocks(uint32_t texels, uint32_t block) { return (texels + block - 1) / block; }

static const char *texture_fault(const ab_texture *texture) {
    const ab_texture_mip *mips = ab_texture_mips(texture);
    if (!mips || mips->width != texture->width || mips->height != texture->height) return "Texture.mips";
    for (uint32_t i = 0; i < texture->mips.count; i++) {
        uint64_t image = blocks(mips[i].width, texture->block_width) * blocks(mips[i].height, texture->block_height);
        if (image * texture->block_bytes * texture->layers * texture->faces != mips[i].texels.count) {
            return "TextureMip.texels";
        }
    }
    return NULL;
}

static uint32_t component_size(ab_vertex_component component) {
    switch (component) {
    case AB_VERTEX_COMPONENT_UNORM8:
    case AB_VERTEX_COMPONENT_SNORM8:
    case AB_VERTEX_COMPONENT_UINT8: return 1;
    case AB_VERTEX_COMPONENT_FLOAT32: return 4;
    default: return 2;
    }
}

static const char *submesh_fault(const ab_mesh *mesh, const ab_submesh *submesh) {
    uint64_t last = submesh->vertex_count ? submesh->vertex_count - 1 : 0;
    for (uint32_t i = 0; i < submesh->attributes.count; i++) {
        const ab_vertex_attribute *a = &ab_submesh_attributes(submesh)[i];
        uint64_t size = component_size(a->component);
        if (a->offset % size || a->stride % size) return "Submesh.attributes";
        if (a->offset + last * a->stride + size * a->components > mesh->vertices.count) return "Submesh.attributes";
    }
    if (submesh->lods.count == 0 || submesh->index_offset % submesh->index_format) return "Submesh.lods";
    for (uint32_t i = 0; i < submesh->lods.count; i++) {
        const ab_mesh_lod *lod = &ab_submesh_lods(submesh)[i];
        uint64_t end = (uint64_t)lod->first_index + lod->index_count;
        if (submesh->index_offset + end * submesh->index_format > mesh->indices.count) return "Submesh.lods";
    }
    return NULL;
}

static const char *mesh_fault(const ab_mesh *mesh) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < mesh->submeshes.count; i++) fault = submesh_fault(mesh, &ab_mesh_submeshes(mesh)[i]);
    return fault;
}

static const char *prefab_fault(const ab_prefab *prefab) {
    for (int64_t i = 0; i < prefab->nodes.count; i++) {
        if (!ab_int_within(ab_prefab_nodes(prefab)[i].parent, -1, i - 1)) return "PrefabNode.parent";
    }
    return NULL;
}

static const char *audio_fault(const ab_audio *audio) {
    if (audio->format == AB_AUDIO_FORMAT_PCM16 && audio->frames != audio->samples.count / audio->channels) {
        return "Audio.frames";
    }
    for (uint32_t i = 0; i < audio->loops.count; i++) {
        const ab_audio_loop *loop = &ab_audio_loops(audio)[i];
        if (loop->start > loop->end || loop->end > audio->frames) return "Audio.loops";
    }
    return NULL;
}

const char *abi_size_fault(uint32_t magic, const void *root) {
    switch (magic) {
    case AB_TEXTURE_MAGIC: return texture_fault(root);
    case AB_MESH_MAGIC: return mesh_fault(root);
    case AB_PREFAB_MAGIC: return prefab_fault(root);
    case AB_AUDIO_MAGIC: return audio_fault(root);
    default: return NULL;
    }
}
