/* Lists what an asset holds, and what it references.
 *
 *     inspect NAME PAK...
 */
#include <inttypes.h>
#include <stdio.h>

#include "abuild.h"

static void show_texture(const ab_texture *texture) {
    const void *temporary = ab_section_of(texture, AB_SECTION_TEMPORARY);
    const ab_texture_mip *mips = ab_texture_mips(texture);
    printf("  VkFormat %" PRIu32 "\n", texture->vk_format);
    for (uint32_t i = 0; i < texture->mips.count; i++) {
        /* A game hands these bytes to the GPU as they lie. */
        const uint8_t *texels = ab_texture_mip_texels(&mips[i], temporary);
        printf("  mip %" PRIu32 ": %" PRIu32 "x%" PRIu32 ", %" PRIu32 " bytes from %02x\n", i, mips[i].width,
               mips[i].height, mips[i].texels.count, texels[0]);
    }
}

static void show_mesh(const ab_mesh *mesh) {
    const ab_submesh *submeshes = ab_mesh_submeshes(mesh);
    for (uint32_t i = 0; i < mesh->submeshes.count; i++) {
        printf("  submesh %" PRIu32 ": %" PRIu32 " vertices, %" PRIu32 " indices\n", i, submeshes[i].vertex_count,
               ab_submesh_lods(&submeshes[i])[0].index_count);
    }
}

static void show_prefab(const ab_prefab *prefab) {
    for (uint32_t i = 0; i < prefab->nodes.count; i++) {
        printf("  node %" PRIu32 ": \"%s\"\n", i, ab_prefab_node_name(&ab_prefab_nodes(prefab)[i]));
    }
}

static void show_references(const ab_store *store, ab_handle asset) {
    static const char *const modes[] = {"eager", "lazy", "external"};
    ab_id id;
    ab_reference_mode mode;
    for (ab_slot slot = 0; ab_reference_id(store, asset, slot, &id, &mode) == AB_OK; slot++) {
        const ab_entry *loaded = ab_entry_of(store, ab_reference(store, asset, slot));
        printf("  slot %" PRIu32 ": %s ", slot, modes[mode]);
        if (loaded && loaded->name) {
            printf("%s\n", loaded->name);
        } else {
            printf("%016" PRIx64 "\n", id);
        }
    }
}

static void show(const ab_store *store, const char *name, ab_handle asset) {
    const ab_entry *entry = ab_entry_of(store, asset);
    const ab_texture *texture = ab_get_texture(store, asset);
    const ab_mesh *mesh = ab_get_mesh(store, asset);
    const ab_prefab *prefab = ab_get_prefab(store, asset);
    const ab_audio *audio = ab_get_audio(store, asset);
    printf("%s: %s, %" PRIu64 " bytes\n", name, entry->type, entry->size);
    if (texture) show_texture(texture);
    if (mesh) show_mesh(mesh);
    if (prefab) show_prefab(prefab);
    if (audio) printf("  %" PRIu64 " frames at %" PRIu32 " Hz\n", audio->frames, audio->sample_rate);
    show_references(store, asset);
}

int main(int argc, char **argv) {
    ab_store *store;
    ab_handle asset;
    if (argc < 3) {
        fprintf(stderr, "usage: inspect NAME PAK...\n");
        return 2;
    }
    ab_result result = ab_store_create(NULL, &store);
    for (int i = 2; result == AB_OK && i < argc; i++) result = ab_mount(store, argv[i], 0);
    if (result == AB_OK) result = ab_load(store, ab_id_of(argv[1]), &asset);
    if (result == AB_OK) {
        show(store, argv[1], asset);
        ab_release(store, asset);
    } else {
        fprintf(stderr, "%s: %s\n", ab_result_name(result), ab_store_error(store));
    }
    ab_store_destroy(store);
    return result != AB_OK;
}
