/* A schema checks each field alone. These check the fields that a game multiplies
 * and adds to index another array, so that it can trust those too. */
#include "check.h"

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

const char *abi_size_fault(uint32_t magic, const void *root) {
    switch (magic) {
    case AB_TEXTURE_MAGIC: return texture_fault(root);
    case AB_MESH_MAGIC: return abi_mesh_fault(root);
    case AB_PREFAB_MAGIC: return abi_prefab_fault(root);
    case AB_SKELETON_MAGIC: return abi_skeleton_fault(root);
    case AB_CLIP_MAGIC: return abi_clip_fault(root);
    case AB_COLLIDER_MAGIC: return abi_collider_fault(root);
    case AB_SHADER_MAGIC: return abi_shader_fault(root);
    case AB_LEVEL_MAGIC: return abi_level_fault(root);
    case AB_AUDIO_MAGIC: return abi_audio_fault(root);
    default: return NULL;
    }
}
