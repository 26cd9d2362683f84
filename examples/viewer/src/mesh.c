#include "mesh.h"

#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "problems.h"
#include "programs.h"
#include "texture.h"

/* The locations of shaders/vertex.glsl. */
enum { POSITION, NORMAL, TANGENT, UV0, UV1, COLOR, JOINTS, WEIGHTS, MORPH0, WORLD = MORPH0 + MORPHS };

/* The block Draw of shaders/material.glsl. */
struct draw {
    float scale[WORLD][4], bias[WORLD][4];
    float uv_rows[MATERIAL_UNITS][8];
    float base_color[4], emissive[4];
    float metallic, roughness, alpha_cutoff;
    int32_t first_joint, maps, unlit, thin, padding;
};

/* An asset's data is the names of its vertex buffer and its index buffer. */
static ab_result load(void *user, ab_asset *asset) {
    const ab_mesh *mesh = asset->root;
    const void *temporary = ab_section_of(mesh, AB_SECTION_TEMPORARY);
    GLuint *buffers = asset->data = resized(NULL, 2, sizeof *buffers);
    (void)user;
    glGenBuffers(2, buffers);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[0]);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)mesh->vertices.count, ab_mesh_vertices(mesh, temporary),
                 GL_STATIC_DRAW);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[1]);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)mesh->indices.count, ab_mesh_indices(mesh, temporary),
                 GL_STATIC_DRAW);
    return AB_OK;
}

static void unload(void *user, const ab_asset *asset) {
    (void)user;
    glDeleteBuffers(2, asset->data);
    free(asset->data);
}

ab_result meshes_register(ab_store *store) {
    return ab_register_hooks(store, "mesh", &(ab_hooks){.load = load, .unload = unload});
}

static void bind_attribute(struct draw *draw, GLuint location, const ab_vertex_attribute *a, float weight) {
    static const struct {
        GLenum type;
        GLboolean normalized;
    } components[] = {
        [AB_VERTEX_COMPONENT_FLOAT32] = {GL_FLOAT, 0},
        [AB_VERTEX_COMPONENT_UNORM8] = {GL_UNSIGNED_BYTE, 1},
        [AB_VERTEX_COMPONENT_SNORM8] = {GL_BYTE, 1},
        [AB_VERTEX_COMPONENT_UINT8] = {GL_UNSIGNED_BYTE, 0},
        [AB_VERTEX_COMPONENT_UNORM16] = {GL_UNSIGNED_SHORT, 1},
        [AB_VERTEX_COMPONENT_SNORM16] = {GL_SHORT, 1},
        [AB_VERTEX_COMPONENT_UINT16] = {GL_UNSIGNED_SHORT, 0},
    };
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, a->components, components[a->component].type, components[a->component].normalized,
                          (GLsizei)a->stride, (const void *)(uintptr_t)a->offset);
    for (int i = 0; i < 4; i++) {
        draw->scale[location][i] = a->scale[i] * weight;
        draw->bias[location][i] = a->bias[i] * weight;
    }
}

/* Returns a bit for each location that the submesh fills. */
static unsigned bind_vertices(struct draw *draw, const ab_submesh *submesh, const struct item *item) {
    static const GLuint locations[] = {
        [AB_VERTEX_SEMANTIC_POSITION] = POSITION, [AB_VERTEX_SEMANTIC_NORMAL] = NORMAL,
        [AB_VERTEX_SEMANTIC_TANGENT] = TANGENT,   [AB_VERTEX_SEMANTIC_UV] = UV0,
        [AB_VERTEX_SEMANTIC_COLOR] = COLOR,       [AB_VERTEX_SEMANTIC_JOINTS] = JOINTS,
        [AB_VERTEX_SEMANTIC_WEIGHTS] = WEIGHTS,
    };
    unsigned filled = 0;
    for (GLuint location = 0; location < WORLD; location++) {
        glDisableVertexAttribArray(location);
        glVertexAttrib4f(location, 1, 1, 1, 1);
    }
    memcpy(draw->bias[COLOR], (float[4]){1, 1, 1, 1}, sizeof draw->bias[COLOR]);
    for (uint32_t i = 0; i < submesh->attributes.count; i++) {
        const ab_vertex_attribute *a = &ab_submesh_attributes(submesh)[i];
        if (a->semantic == AB_VERTEX_SEMANTIC_CUSTOM || a->set > (a->semantic == AB_VERTEX_SEMANTIC_UV)) continue;
        bind_attribute(draw, locations[a->semantic] + a->set, a, 1);
        filled |= 1u << (locations[a->semantic] + a->set);
    }
    for (uint32_t i = 0; i < submesh->morphs.count; i++) {
        const ab_morph_delta *delta = &ab_submesh_morphs(submesh)[i];
        for (GLuint m = 0; m < MORPHS && delta->attribute.semantic == AB_VERTEX_SEMANTIC_POSITION; m++) {
            if (item->morphs[m].target != delta->target || item->morphs[m].weight == 0) continue;
            bind_attribute(draw, MORPH0 + m, &delta->attribute, item->morphs[m].weight);
        }
    }
    draw->first_joint = filled & 1u << WEIGHTS ? item->first_joint : -1;
    return filled;
}

static void bind_textures(struct draw *draw, ab_store *store, ab_handle owner, const ab_material *material) {
    for (uint32_t i = 0; i < material->textures.count; i++) {
        const ab_material_texture *use = &ab_material_textures(material)[i];
        if (use->role == AB_TEXTURE_ROLE_OTHER) continue;
        unsigned unit = use->role - AB_TEXTURE_ROLE_BASE_COLOR;
        if (!texture_bind(store, ab_reference(store, owner, use->texture), 1, unit, use->sampler)) continue;
        float c = cosf(use->uv_rotation), s = sinf(use->uv_rotation);
        const float *scale = use->uv_scale, *offset = use->uv_offset;
        float rows[8] = {c * scale[0],  s * scale[1], offset[0], use->uv_set,
                         -s * scale[0], c * scale[1], offset[1], use->strength};
        memcpy(draw->uv_rows[unit], rows, sizeof rows);
        draw->maps |= 1 << unit;
    }
}

static void bind_material(struct draw *draw, const struct mesh_pass *pass, ab_handle handle, unsigned filled) {
    static const ab_material plain = {.base_color = {0.8f, 0.8f, 0.8f, 1}, .roughness = 0.7f};
    const ab_material *material = ab_get_material(pass->store, handle);
    if (!material) material = &plain;
    bool two_sides = material->flags & AB_MATERIAL_FLAGS_DOUBLE_SIDED, cut = material->alpha_mode == AB_ALPHA_MODE_MASK;
    memcpy(draw->base_color, material->base_color, sizeof draw->base_color);
    for (int i = 0; i < 3; i++) draw->emissive[i] = material->emissive[i] * material->emissive_strength;
    draw->metallic = material->metallic;
    draw->roughness = material->roughness;
    draw->alpha_cutoff = cut && !(pass->without & CUT_OUTS) ? material->alpha_cutoff : 0;
    draw->unlit = material->flags & AB_MATERIAL_FLAGS_UNLIT || !(filled & 1u << NORMAL);
    bind_textures(draw, pass->store, handle, material);

    const int32_t normal_map = 1 << (AB_TEXTURE_ROLE_NORMAL - AB_TEXTURE_ROLE_BASE_COLOR);
    draw->thin = cut && two_sides && !(draw->maps & normal_map); /* as leaves are made */
    if (pass->without & NORMAL_MAPS || !(filled & 1u << TANGENT)) draw->maps &= ~normal_map;
    (two_sides ? glDisable : glEnable)(GL_CULL_FACE);
}

static bool blends(ab_store *store, ab_handle handle) {
    const ab_material *material = ab_get_material(store, handle);
    return material && material->alpha_mode == AB_ALPHA_MODE_BLEND;
}

bool mesh_blends(ab_store *store, const struct item *item) {
    for (uint32_t i = 0; i < item->mesh->submeshes.count; i++) {
        if (blends(store, ab_reference(store, item->handle, ab_mesh_submeshes(item->mesh)[i].material))) return true;
    }
    return false;
}

static void bind_instances(GLuint buffer, const struct item *items, size_t count) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *items), items, GL_STREAM_DRAW);
    for (GLuint i = 0; i < 4; i++) {
        glEnableVertexAttribArray(WORLD + i);
        glVertexAttribPointer(WORLD + i, 4, GL_FLOAT, GL_FALSE, sizeof *items,
                              (const void *)(offsetof(struct item, matrix) + sizeof(float[4]) * i));
        glVertexAttribDivisor(WORLD + i, 1);
    }
}

size_t mesh_draw(const struct mesh_pass *pass, const struct item *items, size_t count) {
    static const GLenum modes[] = {
        [AB_TOPOLOGY_POINTS] = GL_POINTS, [AB_TOPOLOGY_LINES] = GL_LINES, [AB_TOPOLOGY_TRIANGLES] = GL_TRIANGLES};
    const GLuint *buffers = ab_data_of(pass->store, items->handle);
    size_t triangles = 0;
    if (!buffers) return 0;
    bind_instances(pass->instances, items, count);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glFrontFace(items->mirrored ? GL_CW : GL_CCW);
    for (uint32_t i = 0; i < items->mesh->submeshes.count; i++) {
        const ab_submesh *submesh = &ab_mesh_submeshes(items->mesh)[i];
        ab_handle material = ab_reference(pass->store, items->handle, submesh->material);
        if (blends(pass->store, material) != pass->blended) continue;
        struct draw draw = {0};
        bind_material(&draw, pass, material, bind_vertices(&draw, submesh, items));
        glBindBufferBase(GL_UNIFORM_BUFFER, DRAW_BLOCK, pass->draw_block);
        glBufferData(GL_UNIFORM_BUFFER, sizeof draw, &draw, GL_STREAM_DRAW);

        const ab_mesh_lod *lod = &ab_submesh_lods(submesh)[items->lod < submesh->lods.count ? items->lod : 0];
        uintptr_t offset = submesh->index_offset + (uintptr_t)lod->first_index * submesh->index_format;
        GLenum type = submesh->index_format == AB_INDEX_FORMAT_UINT16 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
        glDrawElementsInstanced(modes[submesh->topology], (GLsizei)lod->index_count, type, (const void *)offset,
                                (GLsizei)count);
        if (submesh->topology == AB_TOPOLOGY_TRIANGLES) triangles += count * (lod->index_count / 3);
    }
    return triangles;
}
