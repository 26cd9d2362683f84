/* An allocator for a store under test. Any thread may use it, and it takes no lock,
 * which would hide races from ThreadSanitizer. */
#ifndef HEAP_H
#define HEAP_H

#include "expect.h"

typedef struct heap {
    size_t fail_at; /* which allocation fails, counting from 1 */
    size_t largest; /* a larger one fails too; 0 means 1 GiB */
    size_t calls, live_bytes;
} heap;

static inline size_t heap_calls(const heap *h) { return __atomic_load_n(&h->calls, __ATOMIC_RELAXED); }
static inline size_t heap_live(const heap *h) { return __atomic_load_n(&h->live_bytes, __ATOMIC_RELAXED); }

/* Whether the chosen allocation has failed yet. */
static inline int heap_failed(const heap *h) { return h->fail_at && heap_calls(h) >= h->fail_at; }

/* A block is dirty, and aligned to 16 on every machine. Its size and its distance
 * from malloc's block lie before it. */
static inline void *heap_allocate(void *user, size_t size, size_t alignment) {
    heap *h = user;
    EXPECT(alignment <= 16 && size > 0);
    if (__atomic_add_fetch(&h->calls, 1, __ATOMIC_RELAXED) == h->fail_at) return NULL;
    if (size > (h->largest ? h->largest : (size_t)1 << 30)) return NULL;
    uint8_t *block = malloc((sizeof(void *) < 8 ? 24 : 16) + size);
    EXPECT(block);
    size_t head[2] = {size, 16 + (uintptr_t)block % 16};
    memcpy(block + head[1] - sizeof head, head, sizeof head);
    __atomic_add_fetch(&h->live_bytes, size, __ATOMIC_RELAXED);
    return memset(block + head[1], 0xa5, size);
}

static inline void heap_deallocate(void *user, void *memory, size_t size) {
    size_t head[2];
    EXPECT(memory);
    memcpy(head, (uint8_t *)memory - sizeof head, sizeof head);
    EXPECT(head[0] == size);
    __atomic_sub_fetch(&((heap *)user)->live_bytes, size, __ATOMIC_RELAXED);
    free((uint8_t *)memory - head[1]);
}

/* Other hooks get the heap as their user too, so it may be a larger struct's first field. */
static inline ab_settings heap_settings(heap *h) {
    return (ab_settings){.allocate = heap_allocate, .deallocate = heap_deallocate, .user = h};
}

/* Runs a scenario with its first allocation failing, then its second, and so on until
 * none is left to fail. It must free everything each time. */
static inline void heap_starve(void (*scenario)(heap *h, void *user), void *user) {
    for (size_t fail_at = 1;; fail_at++) {
        heap h = {.fail_at = fail_at};
        scenario(&h, user);
        if (heap_live(&h)) fprintf(stderr, "failing allocation %lu leaks\n", (unsigned long)fail_at);
        EXPECT(heap_live(&h) == 0 && heap_calls(&h) > 0);
        if (!heap_failed(&h)) return;
    }
}

/* Expects a call to succeed, or to fail for the chosen allocation and then succeed. */
#define RETRY(h, call)                                                                         \
    do {                                                                                       \
        ab_result first_ = (call);                                                             \
        EXPECT(first_ == AB_OK || (first_ == AB_ERROR_MEMORY && heap_failed(h) && (call) == AB_OK)); \
    } while (0)

#endif
