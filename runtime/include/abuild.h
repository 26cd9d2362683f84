/* The abuild runtime: mounts paks, and loads their assets in place.
 *
 * It has no global state, and never aborts or prints. Every function on a store but
 * ab_store_destroy may be called from any thread. This is the one header that a game
 * includes, and docs/runtime.md is the manual.
 *
 * A later release may add fields at the end of a struct, and values at the end of an enum.
 * So start each struct from zeros, and give each switch a default. */
#ifndef ABUILD_H
#define ABUILD_H

#include "abuild/types.h"

/* The release of abuild that this runtime is from. */
#define AB_VERSION_MAJOR 1
#define AB_VERSION_MINOR 0
#define AB_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ab_result {
    AB_OK = 0,
    AB_ERROR_ARGUMENT,     /* a NULL, a stale handle or request, a short array, or a release too many */
    AB_ERROR_MEMORY,       /* an allocation failed, or a thread could not be started */
    AB_ERROR_IO,           /* the file cannot be opened or mapped */
    AB_ERROR_NOT_FOUND,    /* no mounted pak has the asset */
    AB_ERROR_MISSING_BASE, /* a reference's base, or the pak that a patch applies to, is not mounted */
    AB_ERROR_DAMAGED,      /* not a pak, or one that fails a check */
    AB_ERROR_VERSION,      /* a pak of another version, or an asset of one that does not migrate */
    AB_ERROR_BYTE_ORDER,   /* cooked for the other byte order */
    AB_ERROR_UNSUPPORTED,  /* an unknown flag, or a feature that is not compiled in */
    AB_ERROR_AMBIGUOUS,    /* a short name fits two assets */
    AB_ERROR_SIGNATURE,    /* not signed with one of the store's keys, or changed since */
    AB_ERROR_CANCELLED,    /* the request was cancelled, or its store is being destroyed */
    AB_ERROR_PENDING       /* from ab_poll: the request has not finished yet */
} ab_result;

typedef struct ab_store ab_store;

typedef uint64_t ab_id;

typedef struct ab_guid {
    uint8_t bytes[16];
} ab_guid;

/* A loaded asset. Once that is freed the handle is stale for good, and never
 * means another asset. A handle of zeros is always stale. */
typedef struct ab_handle {
    uint32_t index;
    uint32_t generation;
} ab_handle;

typedef enum ab_log_level { AB_LOG_ERROR, AB_LOG_INFO } ab_log_level;

/* An Ed25519 key, which checks the signatures of paks. */
typedef struct ab_public_key {
    uint8_t bytes[32];
} ab_public_key;

/* Zero is the default for every field. */
typedef struct ab_settings {
    /* Give both or neither. allocate returns memory that is aligned to
     * alignment, which is at most 16, or NULL. They are called from any thread that
     * uses the store or runs its jobs, and must not call into the store. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*deallocate)(void *user, void *memory, size_t size);
    /* Hears of each error and mount, from any of those threads but from one at a
     * time. It must not call into the store. */
    void (*log)(void *user, ab_log_level level, const char *message);
    /* Has the game's job system call run(job) once, on any thread, in place of the
     * store's own threads. ab_store_destroy waits until every job has been run. */
    void (*submit)(void *user, void (*run)(void *job), void *job);
    void *user;
    /* Check each entry's checksum as it is loaded, which reads all its bytes. */
    int verify_checksums;
    /* Trust the pointers and values inside assets of the built-in and registered
     * types. Those of an older version are checked all the same. */
    int skip_validation;
    /* Without submit, the most threads that requests start: 2 if this is 0. */
    uint32_t thread_count;
    /* With any, only paks that are signed with one of them mount. They are copied. */
    uint32_t public_key_count;
    const ab_public_key *public_keys;
    /* Unless this is 0, ab_update calls ab_trim with it. */
    uint64_t memory_budget;
} ab_settings;

/* settings may be NULL, and is copied. */
ab_result ab_store_create(const ab_settings *settings, ab_store **store);

/* Cancels every request, frees every instance and asset, held or not, and closes
 * every mount. No other thread may be in a call on the store, which may be NULL. */
void ab_store_destroy(ab_store *store);

/* What went wrong in the last call of this thread that failed. Never NULL. */
const char *ab_store_error(const ab_store *store);

/* A result's name, such as "AB_ERROR_DAMAGED". */
const char *ab_result_name(ab_result result);

/* The ID of an asset's full name, such as "levels/sky.png". */
ab_id ab_id_of(const char *name);

/* Reads a GUID's 32 hex digits. */
ab_result ab_guid_parse(const char *text, ab_guid *guid);

/* What the index says of an asset. */
typedef struct ab_entry {
    ab_id id;
    ab_guid guid;
    const char *name; /* NULL if the pak's names are stripped */
    const char *type; /* "texture", "raw", a studio's own... */
    uint64_t size;    /* after decompression */
    uint32_t reference_count;
} ab_entry;

/* Loads and holds an asset, with all that it references eagerly. On failure
 * nothing new stays loaded, and the handle is stale. */
ab_result ab_load(ab_store *store, ab_id id, ab_handle *handle);

/* Adds a hold on a loaded asset, such as one that ab_reference gave. */
ab_result ab_retain(ab_store *store, ab_handle handle);

/* Gives up one hold. The asset stays until ab_collect or ab_trim frees it. */
ab_result ab_release(ab_store *store, ab_handle handle);

/* Frees each asset that is neither held nor eagerly referenced from one that is,
 * cycles included, and returns how many. */
size_t ab_collect(ab_store *store);

/* Frees such assets, the least recently released first, only until the loaded
 * assets take at most budget bytes. Returns how many. */
size_t ab_trim(ab_store *store, uint64_t budget);

/* The bytes that the loaded assets take, whether mapped or copied. */
uint64_t ab_loaded_size(const ab_store *store);

/* An asset's bytes, 16-byte aligned, or NULL for a stale handle. size may be
 * NULL. */
const void *ab_bytes(const ab_store *store, ab_handle handle, size_t *size);

/* The entry that an asset was loaded from, or NULL for a stale handle. It lasts
 * until the asset is freed or reloaded. */
const ab_entry *ab_entry_of(const ab_store *store, ab_handle handle);

/* ab_get_texture, ab_get_mesh and one more for each built-in type return the
 * asset's root struct, or NULL for a stale handle or another type. */
#define AB_DECLARE_GETTER(name, NAME) const ab_##name *ab_get_##name(const ab_store *store, ab_handle handle);
AB_BUILTIN_TYPES(AB_DECLARE_GETTER)
#undef AB_DECLARE_GETTER

/* Makes ab_load check the assets of a studio's type, and migrate those of its older
 * versions into a copy. Its generated header gives the type, as game_type_of_item().
 * Call this before loading any of them. The struct is copied. */
ab_result ab_register_type(ab_store *store, const ab_asset_type *type);

/* The root struct of an asset of a built-in or registered type, or NULL for a stale
 * handle or another type. Generated getters such as game_get_item call this. */
const void *ab_get(const ab_store *store, ab_handle handle, uint32_t magic);

/* An asset that is read without a store. */
typedef struct ab_view {
    const void *root;     /* its root struct, of the current version */
    const void *bytes;    /* the whole asset, 16-byte aligned */
    size_t size;
    void *copy;           /* NULL if it is read in place */
    ab_settings settings; /* for ab_view_close, and not for the game */
    char error[256];      /* why it did not open */
} ab_view;

/* Checks bytes from anywhere as ab_load would. They are read in place, and must then
 * outlive the view, unless they are of an older version or not 16-byte aligned.
 * settings may be NULL. On failure root is NULL, and there is nothing to close. */
ab_result ab_view_open(const ab_settings *settings, const ab_asset_type *type, const void *bytes, size_t size,
                       ab_view *view);

/* Opens a node's component of a type in the same way. Its slots are the prefab's. A
 * node without one gives AB_ERROR_NOT_FOUND, which is not logged. */
ab_result ab_view_component(const ab_settings *settings, const ab_asset_type *type, const ab_prefab_node *node,
                            ab_view *view);

/* Frees the copy, if there is one. */
void ab_view_close(ab_view *view);

/* The sprite with a name such as "icons/axe.png", or NULL. "icons/axe", "axe.png"
 * and "axe" find it too, where they fit no other sprite. Its page is one that the
 * atlas has. This allocates nothing, and atlas may be NULL. */
const ab_atlas_sprite *ab_atlas_find(const ab_atlas *atlas, const char *name);

typedef enum ab_reference_mode {
    AB_REFERENCE_EAGER,   /* loaded with its owner */
    AB_REFERENCE_LAZY,    /* packed, and loaded on demand */
    AB_REFERENCE_EXTERNAL /* left to another pak */
} ab_reference_mode;

/* What one of an asset's slots refers to. mode may be NULL. AB_NO_SLOT, like any
 * slot that the asset lacks, is AB_ERROR_NOT_FOUND and is not logged. */
ab_result ab_reference_id(const ab_store *store, ab_handle owner, ab_slot slot, ab_id *id, ab_reference_mode *mode);

/* The asset in a slot, or a stale handle if it is not loaded. This adds no hold:
 * an eager reference lives as long as its owner. */
ab_handle ab_reference(const ab_store *store, ab_handle owner, ab_slot slot);

#ifdef __cplusplus
}
#endif

#include "abuild/adpcm.h"
#include "abuild/animation.h"
#include "abuild/hooks.h"
#include "abuild/loading.h"
#include "abuild/mounts.h"
#include "abuild/reload.h"
#include "abuild/sections.h"
#include "abuild/streaming.h"

#endif
