/* The game's hooks and the operating system: memory, messages and files.
 *
 * Names that the runtime's files share, and that games do not see, start with
 * abi_. */
#ifndef ABUILD_HOST_H
#define ABUILD_HOST_H

#include "abuild.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define ABI_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))
#else
#define ABI_PRINTF(at)
#endif

typedef struct abi_host {
    ab_settings settings;
    char error[1024];
} abi_host;

/* Returns 16-byte aligned memory, or reports AB_ERROR_MEMORY and returns NULL. */
void *abi_allocate(abi_host *host, uint64_t size);
void abi_free(abi_host *host, void *memory, size_t size);

/* Records and logs an error. */
void abi_report(abi_host *host, const char *format, ...) ABI_PRINTF(2);
#define ABI_FAIL(host, result, ...) (abi_report(host, __VA_ARGS__), result)

void abi_inform(abi_host *host, const char *format, ...) ABI_PRINTF(2);

/* Returns from the caller if a call fails. */
#define ABI_TRY(call)                       \
    do {                                    \
        ab_result tried_ = (call);          \
        if (tried_ != AB_OK) return tried_; \
    } while (0)

/* A read-only view of a whole file. That of an empty file is NULL. */
typedef struct abi_mapping {
    const uint8_t *bytes;
    size_t size;
} abi_mapping;

ab_result abi_map(abi_host *host, const char *path, abi_mapping *mapping);
void abi_unmap(abi_mapping mapping);

/* What follows a path's last separator. */
const char *abi_file_name(const char *path);

#endif
