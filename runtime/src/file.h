/* The operating system's files. name is what messages call the file. */
#ifndef ABUILD_FILE_H
#define ABUILD_FILE_H

#include "row.h"

typedef enum abi_file_kind { ABI_CLOSED, ABI_REGULAR, ABI_FOLDER } abi_file_kind;

/* Any thread may map or read it. It does not keep others from renaming or removing it. */
typedef struct abi_file {
    abi_file_kind kind;
    union {
        int descriptor;
        void *handle;
    } system;
    uint64_t size;
} abi_file;

/* Opens a regular file or a folder. These three leave it closed if they fail. */
ab_result abi_file_open(abi_host *host, const char *path, abi_file *file);

/* Opens again the regular file that one of the game's descriptors has open. */
ab_result abi_file_duplicate(abi_host *host, const char *name, int descriptor, abi_file *file);

/* Opens a regular file by a path that abi_path_is_inside allows, and refuses a link
 * that could lead out of the folder. advice ends the message if it is missing. */
ab_result abi_file_open_inside(abi_host *host, const char *name, const abi_file *folder, const char *path,
                               const char *advice, abi_file *file);

void abi_file_close(abi_file *file);

/* The range must be inside the file, and not empty. The window outlives the file. */
ab_result abi_file_map(abi_host *host, const char *name, const abi_file *file, uint64_t offset, size_t size,
                       abi_window *window);
void abi_file_unmap(void *view, size_t size);

/* Reads a file that abi_file_open_inside opened. */
ab_result abi_file_read(abi_host *host, const char *name, const abi_file *file, uint64_t offset, uint8_t *out,
                        size_t size);

/* The longest element of a path inside a folder, in bytes. */
enum { ABI_MAX_ELEMENT = 1023 };

/* Whether a path with / between its elements stays inside the folder that it starts from. */
int abi_path_is_inside(const char *path);

/* What follows a path's last separator. */
const char *abi_file_name(const char *path);

#endif
