/* A schema checks each field alone. These check the fields that a game multiplies
 * and adds to index another array, so that it can trust those too. Each names a field
 * that disagrees with another, or returns NULL. */
#include <float.h>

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

static const char *mesh_fault(const ab_mesh *mesh) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < mesh->submeshes.count; i++) fault = submesh_fault(mesh, &ab_mesh_submeshes(mesh)[i]);
    return fault;
}

static const char *prefab_fault(const ab_prefab *prefab) {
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

static const char *skeleton_fault(const ab_skeleton *skeleton) {
    for (int64_t i = 0; i < skeleton->bones.count; i++) {
        if (!ab_int_within(ab_skeleton_bones(skeleton)[i].parent, -1, i - 1)) return "Bone.parent";
    }
    for (uint32_t i = 0; i < skeleton->joints.count; i++) {
        if (ab_skeleton_joints(skeleton)[i].bone >= skeleton->bones.count) return "Joint.bone";
    }
    return NULL;
}

/* The times themselves are not read: in any order, a search of them stays in range. */
static const char *track_fault(const ab_track *track) {
    uint64_t per_key = (uint64_t)track->components * (track->interpolation == AB_INTERPOLATION_CUBIC ? 3 : 1);
    uint32_t width = track->property == AB_TRACK_PROPERTY_ROTATION ? 4 : 3;
    if (track->property == AB_TRACK_PROPERTY_WEIGHTS ? track->components == 0 : track->components != width) {
        return "Track.components";
    }
    if (track->times.count == 0) return "Track.times";
    if (track->values.count % per_key || track->values.count / per_key != track->times.count) return "Track.values";
    return NULL;
}

static const char *clip_fault(const ab_clip *clip) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < clip->tracks.count; i++) fault = track_fault(&ab_clip_tracks(clip)[i]);
    return fault;
}

enum { MAX_TREE_DEPTH = 64 };

/* A game follows a collider's indices on the CPU, so each one is checked. */
static const char *hull_fault(const ab_collider_hull *hull) {
    const ab_hull_face *faces = ab_collider_hull_faces(hull);
    const uint8_t *indices = ab_collider_hull_indices(hull);
    if (hull->vertices.count < 4 || hull->vertices.count > 255) return "ColliderHull.vertices";
    for (uint32_t i = 0; i < hull->faces.count; i++) {
        uint64_t end = (uint64_t)faces[i].first_index + faces[i].index_count;
        if (faces[i].index_count < 3 || end > hull->indices.count) return "ColliderHull.faces";
    }
    for (uint32_t i = 0; i < hull->indices.count; i++) {
        if (indices[i] >= hull->vertices.count) return "ColliderHull.indices";
    }
    return NULL;
}

/* A depth-first walk must meet the nodes in order, which rules out cycles and
 * shared children. */
static int is_tree(const ab_bvh_node *nodes, uint32_t count, uint32_t triangles) {
    struct { uint32_t node, depth; } waiting[MAX_TREE_DEPTH];
    uint32_t size = 0, depth = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].count == 0) {
            if (++depth > MAX_TREE_DEPTH) return 0;
            waiting[size].node = nodes[i].first;
            waiting[size++].depth = depth;
            continue;
        }
        if ((uint64_t)nodes[i].first + nodes[i].count > triangles) return 0;
        if (size == 0) return i + 1 == count;
        if (waiting[--size].node != i + 1) return 0;
        depth = waiting[size].depth;
    }
    return 0;
}

static const char *triangles_fault(const ab_collider_mesh *mesh) {
    const uint32_t *indices = ab_collider_mesh_triangles(mesh);
    for (uint64_t i = 0; i < 3 * (uint64_t)mesh->triangles.count; i++) {
        if (indices[i] >= mesh->vertices.count) return "ColliderMesh.triangles";
    }
    return is_tree(ab_collider_mesh_nodes(mesh), mesh->nodes.count, mesh->triangles.count) ? NULL : "ColliderMesh.nodes";
}

static const char *collider_fault(const ab_collider *collider) {
    switch (collider->shape.tag) {
    case AB_COLLIDER_SHAPE_CONVEX: return hull_fault(&collider->shape.as.convex);
    case AB_COLLIDER_SHAPE_MESH: return triangles_fault(&collider->shape.as.mesh);
    default: return NULL;
    }
}

/* A game looks resources up by a slot's indices, and hands the text to a driver with its length. */
static const char *shader_fault(const ab_shader *shader) {
    const ab_shader_stage *stages = ab_shader_stages(shader);
    if (shader->stages.count == 0) return "Shader.stages";
    for (uint32_t i = 0; i < shader->stages.count; i++) {
        const ab_shader_slot *slots = ab_shader_stage_slots(&stages[i]);
        unsigned stage = stages[i].stage;
        int is_spirv = shader->language == AB_SHADER_LANGUAGE_SPIRV;
        if (stage == 0 || (stage & (stage - 1)) != 0) return "ShaderStage.stage";
        if (is_spirv && stages[i].spirv.count == 0) return "ShaderStage.spirv";
        if (!is_spirv && stages[i].text.count == 0) return "ShaderStage.text";
        for (uint32_t j = 0; j < stages[i].slots.count; j++) {
            if (slots[j].resource >= shader->resources.count) return "ShaderSlot.resource";
            if (slots[j].sampler < -1 || slots[j].sampler >= (int64_t)shader->resources.count) return "ShaderSlot.sampler";
        }
    }
    return NULL;
}

/* A game may divide by cell_size wherever there are cells, and search them by halves. */
static const char *level_fault(const ab_level *level) {
    if (!(level->cell_size >= 0 && level->cell_size <= FLT_MAX)) return "Level.cell_size";
    if (level->cell_size == 0 && level->cells.count > 0) return "Level.cell_size";
    for (int64_t i = 1; i < level->cells.count; i++) {
        const ab_level_cell *cell = &ab_level_cells(level)[i], *before = cell - 1;
        if (cell->z < before->z || (cell->z == before->z && cell->x <= before->x)) return "Level.cells";
    }
    return NULL;
}

/* A block has a header of four bytes for each channel, which holds its first frame. */
static const char *adpcm_fault(const ab_audio *audio) {
    uint32_t group = 4 * audio->channels;
    if (audio->block_bytes == 0 || audio->block_bytes % group) return "Audio.block_bytes";
    if (audio->block_frames != (uint64_t)(audio->block_bytes / group - 1) * 8 + 1) return "Audio.block_frames";
    uint64_t count = audio->frames / audio->block_frames + (audio->frames % audio->block_frames != 0);
    if (audio->encoded.count % audio->block_bytes || audio->encoded.count / audio->block_bytes != count) {
        return "Audio.frames";
    }
    return NULL;
}

static int points_fit(const ab_audio *audio) {
    const ab_audio_seek_point *points = ab_audio_seek_points(audio);
    int pcm = audio->format == AB_AUDIO_FORMAT_PCM16;
    uint64_t size = pcm ? 2 * (uint64_t)audio->samples.count : audio->encoded.count;
    uint64_t unit = pcm ? 2 * audio->channels : audio->format == AB_AUDIO_FORMAT_ADPCM ? audio->block_bytes : 1;
    for (uint32_t i = 0; i < audio->seek_points.count; i++) {
        if (points[i].offset >= size || points[i].offset % unit) return 0;
        if (points[i].frame > audio->frames && points[i].frame - audio->frames > audio->skip_frames) return 0;
        if (i > 0 && (points[i].frame <= points[i - 1].frame || points[i].offset <= points[i - 1].offset)) return 0;
    }
    return 1;
}

/* A mixer finds its blocks, loops and ranges by these fields. The bytes of Vorbis
 * and MP3 are its decoder's to check. */
static const char *audio_fault(const ab_audio *audio) {
    const char *fault = audio->format == AB_AUDIO_FORMAT_ADPCM ? adpcm_fault(audio) : NULL;
    if (fault) return fault;
    if (audio->format == AB_AUDIO_FORMAT_PCM16 && audio->frames != audio->samples.count / audio->channels) {
        return "Audio.frames";
    }
    for (uint32_t i = 0; i < audio->loops.count; i++) {
        const ab_audio_loop *loop = &ab_audio_loops(audio)[i];
        if (loop->start > loop->end || loop->end > audio->frames) return "Audio.loops";
    }
    return points_fit(audio) ? NULL : "Audio.seek_points";
}

const char *abi_size_fault(uint32_t magic, const void *root) {
    switch (magic) {
    case AB_TEXTURE_MAGIC: return texture_fault(root);
    case AB_MESH_MAGIC: return mesh_fault(root);
    case AB_PREFAB_MAGIC: return prefab_fault(root);
    case AB_SKELETON_MAGIC: return skeleton_fault(root);
    case AB_CLIP_MAGIC: return clip_fault(root);
    case AB_COLLIDER_MAGIC: return collider_fault(root);
    case AB_SHADER_MAGIC: return shader_fault(root);
    case AB_LEVEL_MAGIC: return level_fault(root);
    case AB_AUDIO_MAGIC: return audio_fault(root);
    default: return NULL;
    }
}
