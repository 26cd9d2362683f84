#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(const abi_host *host, uint64_t size) {
    uint8_t *memory = NULL;
    if (size < PTRDIFF_MAX - AB_BULK_ALIGNMENT) {
        if (host->settings.allocate) {
            memory = host->settings.allocate(host->settings.user, (size_t)size, AB_BULK_ALIGNMENT);
        } else if ((memory = malloc((size_t)size + AB_BULK_ALIGNMENT)) != NULL) {
            /* malloc may align to 8 alone. The byte before the memory says how
             * far it was moved. */
            uint8_t moved = (uint8_t)(AB_BULK_ALIGNMENT - (uintptr_t)memory % AB_BULK_ALIGNMENT);
            memory += moved;
            memory[-1] = moved;
        }
    }
    return memory;
}

void *abi_allocate(abi_host *host, uint64_t size) {
    void *memory = allocate(host, size);
    if (!memory) abi_report(host, "cannot allocate %llu bytes", (unsigned long long)size);
    return memory;
}

void abi_free(abi_host *host, void *memory, size_t size) {
    if (!memory) return;
    if (host->settings.deallocate) {
        host->settings.deallocate(host->settings.user, memory, size);
    } else {
        free((uint8_t *)memory - ((uint8_t *)memory)[-1]);
    }
}

enum { FIRST_ERRORS = sizeof((abi_errors *)0)->first / sizeof(abi_error) };

ab_result abi_host_share(abi_host *host, abi_errors *errors) {
    errors->list = NULL;
    errors->count = 0;
    if (!abi_mutex_create(&errors->lock)) return ABI_FAIL(host, AB_ERROR_MEMORY, "cannot make a lock");
    host->shared = errors;
    return AB_OK;
}

void abi_host_unshare(abi_host *host) {
    abi_errors *errors = host->shared;
    for (; errors->count > FIRST_ERRORS; errors->count--) {
        abi_error *newest = errors->list;
        errors->list = newest->next;
        abi_free(host, newest, sizeof *newest);
    }
    abi_mutex_destroy(&errors->lock);
    host->shared = NULL;
}

static abi_error *own_error(const abi_errors *errors) {
    abi_error *error = errors->list;
    while (error && !abi_is_this_thread(error->thread)) error = error->next;
    return error;
}

static void add_error(abi_errors *errors, abi_error *error) {
    error->next = errors->list;
    error->thread = abi_this_thread();
    error->text[0] = 0;
    errors->list = error;
}

static void keep(abi_host *host, const char *text) {
    abi_errors *errors = host->shared;
    abi_error *error = errors ? own_error(errors) : NULL;
    if (errors && !error) {
        error = errors->count < FIRST_ERRORS ? &errors->first[errors->count] : allocate(host, sizeof *error);
        if (!error) return;
        errors->count++;
        add_error(errors, error);
    }
    (void)snprintf(error ? error->text : host->error, sizeof(abi_error_text), "%s", text);
}

const char *abi_last_error(const abi_host *host) {
    if (!host->shared) return host->error;
    abi_lock(&host->shared->lock);
    const abi_error *error = own_error(host->shared);
    abi_unlock(&host->shared->lock);
    return error ? error->text : "";
}

void abi_catch(abi_host *host, abi_error *caught) {
    abi_lock(&host->shared->lock);
    add_error(host->shared, caught);
    abi_unlock(&host->shared->lock);
}

void abi_uncatch(abi_host *host, abi_error *caught) {
    abi_lock(&host->shared->lock);
    abi_error **link = &host->shared->list;
    while (*link != caught) link = &(*link)->next;
    *link = caught->next;
    abi_unlock(&host->shared->lock);
}

void abi_rethrow(abi_host *host, const char *text) {
    abi_lock(&host->shared->lock);
    keep(host, text);
    abi_unlock(&host->shared->lock);
}

static void say(abi_host *host, ab_log_level level, const char *format, va_list arguments) {
    abi_error_text text;
    (void)vsnprintf(text, sizeof text, format, arguments);
    if (host->shared) abi_lock(&host->shared->lock);
    if (level == AB_LOG_ERROR) keep(host, text);
    if (host->settings.log) host->settings.log(host->settings.user, level, text);
    if (host->shared) abi_unlock(&host->shared->lock);
}

void abi_report(abi_host *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(host, AB_LOG_ERROR, format, arguments);
    va_end(arguments);
}

void abi_inform(abi_host *host, const char *format, ...) {
    va_list arguments;
    if (!host->settings.log) return;
    va_start(arguments, format);
    say(host, AB_LOG_INFO, format, arguments);
    va_end(arguments);
}

const char *ab_result_name(ab_result result) {
    switch (result) {
    case AB_OK: return "AB_OK";
    case AB_ERROR_ARGUMENT: return "AB_ERROR_ARGUMENT";
    case AB_ERROR_MEMORY: return "AB_ERROR_MEMORY";
    case AB_ERROR_IO: return "AB_ERROR_IO";
    case AB_ERROR_NOT_FOUND: return "AB_ERROR_NOT_FOUND";
    case AB_ERROR_MISSING_BASE: return "AB_ERROR_MISSING_BASE";
    case AB_ERROR_DAMAGED: return "AB_ERROR_DAMAGED";
    case AB_ERROR_VERSION: return "AB_ERROR_VERSION";
    case AB_ERROR_BYTE_ORDER: return "AB_ERROR_BYTE_ORDER";
    case AB_ERROR_UNSUPPORTED: return "AB_ERROR_UNSUPPORTED";
    case AB_ERROR_AMBIGUOUS: return "AB_ERROR_AMBIGUOUS";
    case AB_ERROR_SIGNATURE: return "AB_ERROR_SIGNATURE";
    case AB_ERROR_CANCELLED: return "AB_ERROR_CANCELLED";
    case AB_ERROR_PENDING: return "AB_ERROR_PENDING";
    }
    return "an unknown result";
}
