/* The game's memory and log, and each thread's last error.
 *
 * Names that the runtime's files share, and that games do not see, start with
 * abi_. */
#ifndef ABUILD_HOST_H
#define ABUILD_HOST_H

#include "abuild.h"
#include "thread.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define ABI_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))
#else
#define ABI_PRINTF(at)
#endif

typedef char abi_error_text[1024];

/* Where one thread's errors are written. */
typedef struct abi_error {
    struct abi_error *next;
    abi_thread_id thread;
    abi_error_text text;
} abi_error;

/* The errors of the threads that share a host. The first few need no allocation. */
typedef struct abi_errors {
    abi_mutex lock; /* a leaf: only the log and the allocator are called under it */
    abi_error *list;
    abi_error first[4];
    size_t count;
} abi_errors;

/* A store's host may be used from any thread, under any lock or none. One that is
 * made as {.settings = settings} serves one thread, and keeps its error in itself. */
typedef struct abi_host {
    ab_settings settings;
    abi_errors *shared;
    abi_error_text error;
} abi_host;

ab_result abi_host_share(abi_host *host, abi_errors *errors);
void abi_host_unshare(abi_host *host);

/* This thread's last error. */
const char *abi_last_error(const abi_host *host);

/* Between these two, this thread's errors on a shared host go to caught->text. They
 * are still logged. */
void abi_catch(abi_host *host, abi_error *caught);
void abi_uncatch(abi_host *host, abi_error *caught);

/* Makes text, which was logged when it was caught, this thread's last error. */
void abi_rethrow(abi_host *host, const char *text);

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

#endif
