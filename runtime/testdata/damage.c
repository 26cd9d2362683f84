/* damage PAK damages a pak in every byte, and uses what still loads.
 *
 * It is built in place of src/file.c. A sanitizer cannot see a read past the end
 * of a mapping, so here a pak is a heap block of its exact size. With
 * -DFUZZING -fsanitize=fuzzer this is a libFuzzer target. */
#include "../src/bytes.h"
#include "../src/pak.h"
#include "../src/xxh3.h"
#include "expect.h"

static abi_mapping the_pak;

ab_result abi_map(abi_host *host, const char *path, abi_mapping *mapping) {
    (void)host, (void)path;
    *mapping = the_pak;
    return AB_OK;
}

void abi_unmap(abi_mapping mapping) { (void)mapping; }

const char *abi_file_name(const char *path) { return path; }

static uint64_t digest;

static void touch(const void *bytes, size_t size) { digest = digest * 31 + abi_xxh3(bytes, size).low; }

static void touch_text(const char *text) { touch(text, strlen(text)); }

/* Reads what a renderer would, trusting every field as it would. */
static void use(ab_store *store, ab_handle handle) {
    const ab_texture *texture = ab_get_texture(store, handle);
    const ab_mesh *mesh = ab_get_mesh(store, handle);
    const ab_prefab *prefab = ab_get_prefab(store, handle);
    const ab_audio *audio = ab_get_audio(store, handle);
    for (uint32_t i = 0; texture && i < texture->mips.count; i++) {
        const ab_texture_mip *mip = &ab_texture_mips(texture)[i];
        touch(ab_texture_mip_texels(mip, ab_section_of(texture, AB_SECTION_TEMPORARY)),
              (size_t)(mip->width / texture->block_width) * (mip->height / texture->block_height) * texture->block_bytes);
    }
    for (uint32_t i = 0; mesh && i < mesh->submeshes.count; i++) {
        const void *temporary = ab_section_of(mesh, AB_SECTION_TEMPORARY);
        const ab_submesh *s = &ab_mesh_submeshes(mesh)[i];
        const ab_vertex_attribute *a = ab_submesh_attributes(s);
        const ab_mesh_lod *lod = ab_submesh_lods(s);
        if (a && s->vertex_count) {
            touch(ab_mesh_vertices(mesh, temporary) + a->offset + (size_t)(s->vertex_count - 1) * a->stride, a->components);
        }
        if (lod->index_count) {
            touch(ab_mesh_indices(mesh, temporary) + s->index_offset + (size_t)lod->first_index * s->index_format,
                  (size_t)lod->index_count * s->index_format);
        }
    }
    for (uint32_t i = 0; prefab && i < prefab->nodes.count; i++) {
        const ab_prefab_node *nodes = ab_prefab_nodes(prefab);
        touch_text(ab_prefab_node_name(nodes[i].parent < 0 ? &nodes[i] : &nodes[nodes[i].parent]));
    }
    if (audio && audio->format == AB_AUDIO_FORMAT_PCM16) touch(ab_audio_samples(audio), audio->frames * audio->channels * 2);
}

/* Returns whether all loads succeeded, and leaves what they gave in digest. */
static int load_all(const uint8_t *bytes, size_t size, int verify) {
    static const char *const names[] = {"quad.gltf", "quad.gltf#mesh", "quad.gltf#paint", "wall.png", "beep.wav", "ping", "far"};
    ab_settings settings = {.verify_checksums = verify};
    ab_store *store;
    ab_handle handle;
    ab_entry entry;
    the_pak = (abi_mapping){bytes, size};
    digest = 0;
    EXPECT(ab_store_create(&settings, &store) == AB_OK);
    int sound = ab_mount(store, "damaged.pak", 0) == AB_OK;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (ab_load(store, ab_id_of(names[i]), &handle) != AB_OK) {
            EXPECT(ab_store_error(store)[0] != 0);
            sound = 0;
            continue;
        }
        const void *payload = ab_bytes(store, handle, &size);
        touch(payload, size);
        use(store, handle);
        if (ab_find_guid(store, ab_entry_of(store, handle)->guid, &entry) == AB_OK) touch_text(entry.type);
        if (i % 2) OK(store, ab_release(store, handle));
    }
    (void)ab_load(store, ab_id_of("needs a base"), &handle);
    ab_collect(store);
    ab_store_destroy(store);
    return sound;
}

/* Makes the checksums of the header and index fit, as a forger would. */
static void reseal(uint8_t *bytes, size_t size) {
    abi_host host = {{0}, ""};
    abi_pak pak;
    if (size < 192) return;
    abi_u128 sum = abi_xxh3(bytes, 176);
    for (int i = 0; i < 16; i++) bytes[176 + i] = (uint8_t)((i < 8 ? sum.high : sum.low) >> (56 - i % 8 * 8));
    if (abi_pak_open(&pak, &host, "", bytes, size) != AB_OK) return;
    for (size_t page = 0; page * 4096 < pak.index_end; page++) {
        size_t from = page ? page * 4096 : 192, to = (page + 1) * 4096;
        sum = abi_xxh3(bytes + from, (to < pak.index_end ? to : (size_t)pak.index_end) - from);
        memcpy(bytes + pak.index_end + 8 * page, &sum.low, 8);
    }
    abi_pak_close(&pak);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *copy = malloc(size ? size : 1);
    memcpy(copy, data, size);
    reseal(copy, size);
    load_all(copy, size, 0);
    free(copy);
    return 0;
}

#ifndef FUZZING
int main(int argc, char **argv) {
    static uint8_t original[1 << 16];
    FILE *file = fopen(argv[argc - 1], "rb");
    size_t size = fread(original, 1, sizeof original, file), refused = 0;
    uint8_t *bytes = memcpy(malloc(size), original, size);
    EXPECT(feof(file) && fclose(file) == 0 && load_all(bytes, size, 1));
    const uint64_t sound = digest;
    for (size_t at = 0; at < size; at++) {
        /* With checksums on, damage is refused or lies where nothing reads. */
        bytes[at] ^= (uint8_t)(1 << at % 8);
        if (load_all(bytes, size, 1)) EXPECT(digest == sound); else refused++;

        const uint8_t values[] = {0, 0xff, (uint8_t)(original[at] + 1), (uint8_t)(original[at] + 16)};
        for (size_t i = 0; i < sizeof values; i++) {
            bytes[at] = values[i];
            if (bytes[at] != original[at]) LLVMFuzzerTestOneInput(bytes, size);
        }

        /* Cut short, with a header that agrees. */
        uint64_t shorter = at;
        bytes[at] = original[at];
        memcpy(bytes + 64, &shorter, 8);
        LLVMFuzzerTestOneInput(bytes, at);
        memcpy(bytes + 64, original + 64, 8);
    }
    free(bytes);
    EXPECT(refused > size * 8 / 10);
    return 0;
}
#endif
