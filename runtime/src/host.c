#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *abi_allocate(abi_host *host, uint64_t size) {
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

void abi_report(abi_host *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(host->error, sizeof host->error, format, arguments);
    va_end(arguments);
    if (host->settings.log) host->settings.log(host->settings.user, AB_LOG_ERROR, host->error);
}

void abi_inform(abi_host *host, const char *format, ...) {
    char message[sizeof host->error];
    va_list arguments;
    if (!host->settings.log) return;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    host->settings.log(host->settings.user, AB_LOG_INFO, message);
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
    }
    return "an unknown result";
}
