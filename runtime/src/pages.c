/* POSIX's own posix_madvise may not discard, so glibc's drops nothing. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#ifndef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "pages.h"

#include <stdint.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static size_t page_size(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

/* Unlocking pages that are not locked takes them out of the working set. */
static void drop(void *pages, size_t size, int of_file) {
    if (!of_file) VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE);
    VirtualUnlock(pages, size);
}

#else
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void drop(void *pages, size_t size, int of_file) {
#if defined(MADV_FREE) && !defined(__linux__)
    madvise(pages, size, of_file ? MADV_DONTNEED : MADV_FREE);
#else
    (void)of_file;
    madvise(pages, size, MADV_DONTNEED);
#endif
}
#endif

/* Faults read ahead by themselves. MADV_WILLNEED is slower: on Linux it fills the cache
 * with small pages. */
void abi_page_in(const void *bytes, size_t size) {
    const volatile uint8_t *touched = bytes;
    size_t page = page_size(), before = (uintptr_t)bytes % page;
    if (size == 0) return;
    (void)touched[0];
    for (size_t at = page - before; at < size; at += page) (void)touched[at];
}

size_t abi_drop_pages(const void *bytes, size_t size, int of_file) {
    size_t page = page_size(), skipped = (page - (uintptr_t)bytes % page) % page;
    size_t whole = size > skipped ? (size - skipped) / page * page : 0;
    if (whole) drop((void *)((uintptr_t)bytes + skipped), whole, of_file);
    return whole;
}
