/* What a game does as the assets of a type come, change and go.
 * Include abuild.h, not this. docs/runtime.md is the manual. */
#ifndef ABUILD_HOOKS_H
#define ABUILD_HOOKS_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* An asset as a hook sees it. It lasts for the call. */
typedef struct ab_asset {
    ab_handle handle;
    const ab_entry *entry;
    const void *bytes;
    size_t size;
    const void *root; /* NULL only if its type is neither built in nor registered */
    void *data;       /* the game's: load and reload may set it, and ab_data_of gives it */
} ab_asset;

/* Any may be NULL. Hooks may call into the store. No two of a store's hooks and
 * callbacks run at once, so none may wait for another thread that needs one run. */
typedef struct ab_hooks {
    /* Runs after the hooks of the asset's eager references, on the thread that takes
     * the load's result: in ab_load, ab_update, ab_poll or ab_wait. Anything but
     * AB_OK fails the load with that result. */
    ab_result (*load)(void *user, ab_asset *asset);
    /* The asset has new bytes; old lasts until ab_frame_done. Anything but AB_OK
     * brings back the old bytes and data. Without this hook, unload runs on old, and
     * then load on the new; if load refuses those, it runs on the old again. */
    ab_result (*reload)(void *user, ab_asset *asset, const ab_asset *old);
    /* Something that the asset references, at any depth, was reloaded. */
    void (*reference_reloaded)(void *user, ab_asset *asset);
    /* Runs before the hooks of its eager references, on the thread that frees it. */
    void (*unload)(void *user, const ab_asset *asset);
    void *user;
} ab_hooks;

/* Sets the hooks of a type by its name in paks: "texture", "raw" or a studio's own,
 * with a schema or without. Call this once for a type, while none of its assets is
 * loaded. The name and the struct are copied. */
ab_result ab_register_hooks(ab_store *store, const char *type, const ab_hooks *hooks);

/* What an asset's hooks left in its data, or NULL. */
void *ab_data_of(const ab_store *store, ab_handle handle);

/* Reloads an asset now from the mount that wins, as after mounting a patch or editing
 * a loose file. It keeps its handle, and on failure its old bytes too. References that
 * are loaded stay as they are. It may not be called from a hook. */
ab_result ab_refresh(ab_store *store, ab_handle handle);

#ifdef __cplusplus
}
#endif

#endif
