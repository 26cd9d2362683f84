#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "copies.h"

#if defined(__linux__) && UINTPTR_MAX > UINT32_MAX
#include <sys/mman.h>
#include <unistd.h>
#endif

#if defined(MADV_HUGEPAGE) && UINTPTR_MAX > UINT32_MAX

enum {
    HUGE_PAGE = 2 << 20,
    BLOCK = 32 << 20,
    WARM = 8 << 20 /* of an empty block stays, for the copies that are likely to follow */
};

/* It lies at the start of its mapping, and offsets count from there. */
struct abi_block {
    abi_copies *copies;
    abi_block *next; /* among the untidy */
    size_t size, page, start, used, live;
    size_t freed_from, freed_to; /* covers what was freed since it was tidied; else both 0 */
    int has_holes;
    uint16_t users[]; /* how many copies touch each page */
};

static size_t round_up(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

static abi_block *map_block(abi_copies *copies, size_t room) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t start = round_up(sizeof(abi_block) + (room / page + 2) * 2 * sizeof(uint16_t), page);
    size_t size = round_up(start + room, page);
    char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    size_t skipped = round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
    if (skipped) munmap(mapped, skipped);
    munmap(mapped + skipped + size, HUGE_PAGE - skipped);
    abi_block *block = (abi_block *)(mapped + skipped);
    madvise(block, size, MADV_HUGEPAGE);
    *block = (abi_block){.copies = copies, .size = size, .page = page, .start = start, .used = start};
    return block;
}

static void count_users(abi_block *block, size_t from, size_t size, int change) {
    for (size_t i = from / block->page; i * block->page < from + size; i++) block->users[i] = (uint16_t)(block->users[i] + change);
}

static void note_freed(abi_block *block, size_t from, size_t to) {
    if (!block->freed_to) {
        block->next = block->copies->untidy;
        block->copies->untidy = block;
    }
    if (!block->freed_to || from < block->freed_from) block->freed_from = from;
    if (to > block->freed_to) block->freed_to = to;
}

static abi_block *block_for(abi_copies *copies, size_t size) {
    abi_block *current = copies->current;
    if (current && current->live == 0) {
        if (current->has_holes) madvise(current, current->size, MADV_HUGEPAGE);
        current->has_holes = 0;
        current->used = current->start;
    }
    if (current && size <= current->size - current->used) return current;
    if (size > BLOCK / 2) return map_block(copies, size);
    abi_block *block = map_block(copies, BLOCK);
    if (block && current) note_freed(current, current->used - 1, current->size);
    if (block) copies->current = block;
    return block;
}

void *abi_copy_allocate(abi_copies *copies, uint64_t size, abi_block **block) {
    char *copy = NULL;
    *block = NULL;
    if (size == 0 || size > UINT64_C(1) << 46) return NULL;
    abi_lock(&copies->lock);
    if ((*block = block_for(copies, round_up(size, AB_BULK_ALIGNMENT))) != NULL) {
        copy = (char *)*block + (*block)->used;
        count_users(*block, (*block)->used, size, 1);
        (*block)->used += round_up(size, AB_BULK_ALIGNMENT);
        (*block)->live++;
    }
    abi_unlock(&copies->lock);
    return copy;
}

void abi_copy_free(abi_block *block, const void *copy, size_t size) {
    abi_copies *copies = block->copies;
    size_t from = (size_t)((const char *)copy - (const char *)block);
    abi_lock(&copies->lock);
    count_users(block, from, size, -1);
    note_freed(block, from, from + size);
    block->live--;
    abi_unlock(&copies->lock);
}

/* Huge pages that are there stay, and the current block's future ones too. */
static void expect_holes(abi_block *block) {
    madvise(block, block == block->copies->current ? block->used / HUGE_PAGE * HUGE_PAGE : block->size, MADV_NOHUGEPAGE);
    block->has_holes = 1;
}

void abi_expect_holes(abi_block *block) {
    abi_lock(&block->copies->lock);
    expect_holes(block);
    abi_unlock(&block->copies->lock);
}

static void drop_unused(abi_block *block, size_t from, size_t to) {
    for (size_t page = from / block->page, end = round_up(to, block->page) / block->page; page < end; page++) {
        size_t first = page;
        while (page < end && block->users[page] == 0) page++;
        if (page > first) madvise((char *)block + first * block->page, (page - first) * block->page, MADV_DONTNEED);
    }
}

static void tidy(abi_block *block) {
    size_t from = block->freed_from, to = block->freed_to;
    block->freed_from = block->freed_to = 0;
    if (block->live) {
        expect_holes(block);
        drop_unused(block, from, to);
    } else if (block != block->copies->current) {
        munmap(block, block->size);
    } else if (to > WARM) {
        drop_unused(block, WARM, block->size);
    }
}

void abi_copies_tidy(abi_copies *copies) {
    abi_lock(&copies->lock);
    while (copies->untidy) {
        abi_block *block = copies->untidy;
        copies->untidy = block->next;
        tidy(block);
    }
    abi_unlock(&copies->lock);
}

void abi_copies_close(abi_copies *copies) {
    abi_copies_tidy(copies);
    if (copies->current) munmap(copies->current, copies->current->size);
}

#else
void *abi_copy_allocate(abi_copies *copies, uint64_t size, abi_block **block) {
    (void)copies, (void)size;
    *block = NULL;
    return NULL;
}

void abi_copy_free(abi_block *block, const void *copy, size_t size) { (void)block, (void)copy, (void)size; }
void abi_expect_holes(abi_block *block) { (void)block; }
void abi_copies_tidy(abi_copies *copies) { (void)copies; }
void abi_copies_close(abi_copies *copies) { (void)copies; }
#endif
