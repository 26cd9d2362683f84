/* Prints how far the first morph moves the vertices along X in all: mesh PAK */
#include "expect.h"

int main(int argc, char **argv) {
    ab_store *store;
    ab_handle handle;
    EXPECT(argc > 1 && ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_mount(store, argv[1], 0));
    OK(store, ab_load(store, ab_id_of("shape"), &handle));
    const ab_mesh *mesh = ab_get_mesh(store, handle);
    const ab_submesh *submesh = ab_mesh_submeshes(mesh);
    const ab_vertex_attribute *a = &ab_submesh_morphs(submesh)->attribute;
    const uint8_t *vertices = ab_mesh_vertices(mesh, ab_section_of(mesh, AB_SECTION_TEMPORARY));
    double sum = 0;
    EXPECT(a->component == AB_VERTEX_COMPONENT_SNORM16);
    for (uint32_t v = 0; v < submesh->vertex_count; v++) {
        int16_t stored;
        memcpy(&stored, vertices + a->offset + (size_t)v * a->stride, sizeof stored);
        sum += stored / 32767.0 * a->scale[0] + a->bias[0];
    }
    printf("%.3f\n", sum);
    ab_store_destroy(store);
    return 0;
}
