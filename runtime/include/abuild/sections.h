/* Copies of an asset's dynamic section, and giving back its temporary one.
 * Include abuild.h, not this. docs/runtime.md is the manual. */
#ifndef ABUILD_SECTIONS_H
#define ABUILD_SECTIONS_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One user's copy of an asset's dynamic section. It holds the asset. A reload leaves
 * it whole, with the root that it was made from. */
typedef struct ab_instance {
    ab_handle asset;
    const void *root;
    void *dynamic; /* 16-byte aligned; what accessors of the dynamic section take */
    size_t size;   /* of dynamic, and 0 if the type has no such data */
} ab_instance;

/* The asset must be of a built-in or registered type. */
ab_result ab_instance_create(ab_store *store, ab_handle asset, ab_instance **instance);

/* instance may be NULL. */
void ab_instance_destroy(ab_store *store, ab_instance *instance);

/* Gives the whole pages inside an asset's temporary section back to the system, as
 * when its texels have reached the GPU. It does so for all who hold the asset, and
 * none may read the section again before ab_restore_temporary. */
ab_result ab_drop_temporary(ab_store *store, ab_handle asset);

/* Reads a dropped section back into its place, as after the loss of a GPU device. */
ab_result ab_restore_temporary(ab_store *store, ab_handle asset);

#ifdef __cplusplus
}
#endif

#endif
