/* The abuild runtime: mounts paks, and loads their assets in place.
 *
 * It has no global state, and never aborts or prints. A store serves one thread
 * at a time; the bytes of an asset that is held may be read from any.
 * docs/runtime.md is the manual. */
#ifndef ABUILD_H
#define ABUILD_H

#include "abuild/types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ab_result {
    AB_OK = 0,
    AB_ERROR_ARGUMENT,     /* a NULL, a stale handle or a release too many */
    AB_ERROR_MEMORY,       /* an allocation failed */
    AB_ERROR_IO,           /* the file cannot be opened or mapped */
    AB_ERROR_NOT_FOUND,    /* no mounted pak has the asset */
    AB_ERROR_MISSING_BASE, /* a reference leads into a base that is not mounted */
    AB_ERROR_DAMAGED,      /* not a pak, or one that fails a check */
    AB_ERROR_VERSION,      /* a pak of another version, or an asset of one that does not migrate */
    AB_ERROR_BYTE_ORDER,   /* cooked for the other byte order */
    AB_ERROR_UNSUPPORTED   /* an unknown flag, or a compression that is not compiled in */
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

/* Zero is the default for every field. */
typedef struct ab_settings {
    /* Give both or neither. allocate returns memory that is aligned to
     * alignment, which is at most 16, or NULL. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*deallocate)(void *user, void *memory, size_t size);
    /* Hears of each error and mount. It must not call into the store. */
    void (*log)(void *user, ab_log_level level, const char *message);
    void *user;
    /* Check each entry's checksum as it is loaded, which reads all its bytes. */
    int verify_checksums;
    /* Trust the pointers and values inside assets of the built-in and registered
     * types. Those of an older version are checked all the same. */
    int skip_validation;
} ab_settings;

/* settings may be NULL, and is copied. */
ab_result ab_store_create(const ab_settings *settings, ab_store **store);

/* Frees every asset, held or not, and unmaps every pak. store may be NULL. */
void ab_store_destroy(ab_store *store);

/* What went wrong in the last call that failed. Never NULL. */
const char *ab_store_error(const ab_store *store);

/* A result's name, such as "AB_ERROR_DAMAGED". */
const char *ab_result_name(ab_result result);

/* Maps the pak at a UTF-8 path. Where paks share an ID the higher priority wins,
 * and among equals the later mount. Assets that are already loaded stay. */
ab_result ab_mount(ab_store *store, const char *path, int priority);

/* The ID of an asset's full name, such as "levels/sky.png". */
ab_id ab_id_of(const char *name);

/* Reads a GUID's 32 hex digits. */
ab_result ab_guid_parse(const char *text, ab_guid *guid);

/* What the index says of an asset. The strings last as long as the store. */
typedef struct ab_entry {
    ab_id id;
    ab_guid guid;
    const char *name; /* NULL if the pak's names are stripped */
    const char *type; /* "texture", "raw", a studio's own... */
    uint64_t size;    /* after decompression */
    uint32_t reference_count;
} ab_entry;

/* These look an asset up without loading it. */
ab_result ab_find(ab_store *store, ab_id id, ab_entry *entry);
ab_result ab_find_guid(ab_store *store, ab_guid guid, ab_entry *entry);

/* Loads and holds an asset, with all that it references eagerly. On failure
 * nothing new stays loaded, and the handle is stale. */
ab_result ab_load(ab_store *store, ab_id id, ab_handle *handle);

/* Gives up the hold of one ab_load. The asset stays until ab_collect. */
ab_result ab_release(ab_store *store, ab_handle handle);

/* Frees each asset that is neither held nor eagerly referenced from one that is,
 * cycles included, and returns how many. */
size_t ab_collect(ab_store *store);

/* An asset's bytes, 16-byte aligned, or NULL for a stale handle. size may be
 * NULL. */
const void *ab_bytes(const ab_store *store, ab_handle handle, size_t *size);

/* The entry that an asset was loaded from, or NULL for a stale handle. It lasts
 * until the next ab_load or ab_collect. */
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
    const void *root;  /* its root struct, of the current version */
    const void *bytes; /* the whole asset, 16-byte aligned */
    size_t size;
    void *copy; /* NULL if it is read in place */
    ab_settings settings;
    char error[256]; /* why it did not open */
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

#endif
