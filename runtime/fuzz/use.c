#include "use.h"

#include <math.h>

#include "../src/xxh3.h"

void touch(digest *d, const void *bytes, size_t size) {
    if (size) d->bytes = d->bytes * 31 + abi_xxh3(bytes, size).low;
}

void note_numbers(digest *d, const void *numbers, size_t size, size_t count) {
    for (size_t i = 0; i < count; i++) {
        union {
            uint8_t u8;
            uint16_t u16;
            uint32_t u32;
            uint64_t u64;
        } n;
        memcpy(&n, (const char *)numbers + i * size, size);
        note(d, size == 1 ? n.u8 : size == 2 ? n.u16 : size == 4 ? n.u32 : n.u64);
    }
}

static void use_texture(digest *d, const ab_texture *t) {
    const void *temporary = ab_section_of(t, AB_SECTION_TEMPORARY);
    size_t unit = t->format == AB_TEXTURE_FORMAT_RGBA16F ? 2 : 1;
    for (uint32_t i = 0; i < t->mips.count; i++) {
        const ab_texture_mip *mip = &ab_texture_mips(t)[i];
        size_t across = (mip->width + t->block_width - 1) / t->block_width, down = (mip->height + t->block_height - 1) / t->block_height;
        size_t size = across * down * t->block_bytes * t->layers * t->faces;
        const uint8_t *texels = ab_texture_mip_texels(mip, temporary);
        ab_range range = ab_mip_range(t, i);
        EXPECT(range.size == size && (uintptr_t)t - sizeof(ab_asset_header) + range.offset == (uintptr_t)texels);
        note_numbers(d, texels, unit, size / unit);
    }
    EXPECT(ab_mip_range(t, t->mips.count).size == 0);
}

/* With a stride of 0 any count of vertices fits, so only some are read. */
static void use_attribute(digest *d, const uint8_t *vertices, uint32_t count, const ab_vertex_attribute *a) {
    size_t size = a->component == AB_VERTEX_COMPONENT_FLOAT32 ? 4 : a->component <= AB_VERTEX_COMPONENT_UINT8 ? 1 : 2;
    for (uint64_t left = count; left > 0; left -= 1 + left / 64) {
        note_numbers(d, vertices + a->offset + (size_t)(left - 1) * a->stride, size, a->components);
    }
}

static void use_mesh(digest *d, const ab_mesh *mesh) {
    const void *temporary = ab_section_of(mesh, AB_SECTION_TEMPORARY);
    const uint8_t *vertices = ab_mesh_vertices(mesh, temporary), *indices = ab_mesh_indices(mesh, temporary);
    for (uint32_t i = 0; i < mesh->submeshes.count; i++) {
        const ab_submesh *s = &ab_mesh_submeshes(mesh)[i];
        for (uint32_t j = 0; j < s->attributes.count; j++) use_attribute(d, vertices, s->vertex_count, &ab_submesh_attributes(s)[j]);
        for (uint32_t j = 0; j < s->morphs.count; j++) {
            const ab_morph_delta *morph = &ab_submesh_morphs(s)[j];
            note(d, strlen(ab_morph_target_name(&ab_mesh_targets(mesh)[morph->target])));
            use_attribute(d, vertices, s->vertex_count, &morph->attribute);
        }
        for (uint32_t j = 0; j < ab_mesh_submeshes(mesh)->lods.count; j++) {
            const ab_mesh_lod *lod = &ab_submesh_lods(s)[j];
            if (lod->index_count == 0) continue;
            note_numbers(d, indices + s->index_offset + (size_t)lod->first_index * s->index_format, s->index_format, lod->index_count);
        }
    }
}

static void use_prefab(digest *d, const ab_prefab *prefab) {
    const ab_prefab_node *nodes = ab_prefab_nodes(prefab);
    for (uint32_t i = 0; i < prefab->nodes.count; i++) {
        const ab_prefab_node *node = &nodes[i];
        if (node->parent >= 0) note(d, nodes[node->parent].id);
        if (node->skin >= 0) note(d, ab_prefab_skins(prefab)[node->skin].skeleton);
        if (node->camera >= 0) note(d, ab_prefab_cameras(prefab)[node->camera].projection);
        if (node->light >= 0) note(d, ab_prefab_lights(prefab)[node->light].kind);
        ab_view view;
        if (ab_view_component(NULL, ab_type_of_level(), node, &view) == AB_OK) ab_view_close(&view);
    }
    for (uint32_t i = 0; i < prefab->skins.count; i++) {
        const ab_prefab_skin *skin = &ab_prefab_skins(prefab)[i];
        for (uint32_t j = 0; j < skin->nodes.count; j++) note(d, nodes[ab_prefab_skin_nodes(skin)[j]].id);
    }
}

static void use_clip(digest *d, const ab_clip *clip) {
    const float times[] = {-1, 0, clip->duration / 3, clip->duration, 0.5f, INFINITY, NAN};
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const ab_track *track = &ab_clip_tracks(clip)[i];
        note(d, ab_clip_find(clip, track->target, track->property) == track);
        for (size_t t = 0; t < sizeof times / sizeof *times; t++) {
            float value[5];
            ab_transform transform = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
            size_t capacity = 1 + t % 5, count = ab_track_sample(track, times[t], value + 5 - capacity, capacity);
            EXPECT(count == (capacity < track->components ? capacity : track->components));
            ab_clip_apply(clip, track->target, times[t], &transform);
        }
    }
}

static void use_skeleton(const ab_skeleton *skeleton) {
    size_t bones = skeleton->bones.count, joints = skeleton->joints.count;
    ab_transform *pose = malloc(bones * sizeof *pose + 1);
    ab_matrix *world = malloc(bones * sizeof *world + 1), *palette = malloc(joints * sizeof *palette + 1);
    EXPECT(ab_skeleton_pose(skeleton, NULL, 0, pose, bones) == AB_OK);
    EXPECT(ab_skeleton_matrices(skeleton, pose, bones, world, bones) == AB_OK);
    EXPECT(ab_skeleton_palette(skeleton, world, bones, palette, joints) == AB_OK);
    free(pose), free(world), free(palette);
}

static void use_audio(digest *d, const ab_audio *audio) {
    const uint64_t starts[] = {0, 1, audio->frames / 2, audio->frames - 1, audio->frames, UINT64_MAX};
    int16_t samples[700];
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        size_t frames = ab_audio_decode(audio, starts[i], samples, sizeof samples / sizeof *samples);
        note_numbers(d, samples, 2, frames * audio->channels);
    }
    const uint8_t *asset = (const uint8_t *)((uintptr_t)audio - sizeof(ab_asset_header));
    ab_range range = ab_audio_range(audio);
    touch(d, asset + range.offset, (size_t)range.size);
    for (uint32_t i = 0; i < audio->seek_points.count; i++) touch(d, asset + range.offset + ab_audio_seek_points(audio)[i].offset, 1);
    note_numbers(d, ab_audio_encoded(audio), 1, audio->encoded.count);
    /* A game that streams gives the decoder a block, whatever the format says. */
    if (audio->block_bytes && audio->block_bytes <= audio->encoded.count) {
        note(d, ab_adpcm_decode(ab_audio_encoded(audio), audio->block_bytes, audio->channels, audio->skip_frames, samples, 700));
    }
}

static void use_tree(digest *d, const ab_collider_mesh *mesh) {
    uint32_t stack[64] = {0}, size = 1;
    while (size > 0) {
        uint32_t i = stack[--size];
        const ab_bvh_node *node = &ab_collider_mesh_nodes(mesh)[i];
        for (size_t corner = 0; corner < (size_t)3 * node->count; corner++) {
            size_t vertex = ab_collider_mesh_triangles(mesh)[(size_t)3 * node->first + corner];
            note_numbers(d, ab_collider_mesh_vertices(mesh) + 3 * vertex, 4, 3);
        }
        if (node->count == 0) stack[size++] = node->first, stack[size++] = i + 1;
    }
}

static void use_collider(digest *d, const ab_collider *collider) {
    if (collider->shape.tag == AB_COLLIDER_SHAPE_MESH) use_tree(d, &collider->shape.as.mesh);
    if (collider->shape.tag != AB_COLLIDER_SHAPE_CONVEX) return;
    const ab_collider_hull *hull = &collider->shape.as.convex;
    for (uint32_t i = 0; i < hull->faces.count; i++) {
        const ab_hull_face *face = &ab_collider_hull_faces(hull)[i];
        for (uint32_t j = 0; j < face->index_count; j++) {
            size_t vertex = ab_collider_hull_indices(hull)[face->first_index + j];
            note_numbers(d, ab_collider_hull_vertices(hull) + 3 * vertex, 4, 3);
        }
    }
}

static void use_shader(digest *d, const ab_shader *shader) {
    const ab_shader_resource *resources = ab_shader_resources(shader);
    for (uint32_t i = 0; i < shader->stages.count; i++) {
        const ab_shader_stage *stage = &ab_shader_stages(shader)[i];
        note_numbers(d, ab_shader_stage_text(stage, ab_section_of(shader, AB_SECTION_TEMPORARY)), 1, stage->text.count);
        for (uint32_t j = 0; j < stage->slots.count; j++) {
            const ab_shader_slot *slot = &ab_shader_stage_slots(stage)[j];
            note(d, resources[slot->resource].binding);
            if (slot->sampler >= 0) note(d, resources[slot->sampler].binding);
        }
    }
}

static void use_atlas(digest *d, const ab_atlas *atlas) {
    for (uint32_t i = 0; i < atlas->sprites.count; i++) {
        const ab_atlas_sprite *sprite = ab_atlas_find(atlas, ab_atlas_sprite_name(&ab_atlas_sprites(atlas)[i]));
        if (sprite) note(d, ab_atlas_pages(atlas)[sprite->page].width);
    }
}

void use_asset(digest *d, const void *root) {
    uint32_t magic = ((const ab_asset_header *)((uintptr_t)root - sizeof(ab_asset_header)))->magic;
    walk_asset(d, magic, root);
    if (magic == AB_TEXTURE_MAGIC) use_texture(d, root);
    if (magic == AB_MESH_MAGIC) use_mesh(d, root);
    if (magic == AB_PREFAB_MAGIC) use_prefab(d, root);
    if (magic == AB_CLIP_MAGIC) use_clip(d, root);
    if (magic == AB_SKELETON_MAGIC) use_skeleton(root);
    if (magic == AB_AUDIO_MAGIC) use_audio(d, root);
    if (magic == AB_COLLIDER_MAGIC) use_collider(d, root);
    if (magic == AB_SHADER_MAGIC) use_shader(d, root);
    if (magic == AB_ATLAS_MAGIC) use_atlas(d, root);
}

const void *builtin_root(const ab_store *store, ab_handle handle) {
    const void *root = NULL;
#define GET(name, NAME) root = root ? root : ab_get_##name(store, handle);
    AB_BUILTIN_TYPES(GET)
    return root;
}
