/* This follows docs/pak-format.md, and not the reader that it is to test. */
#include "../src/bytes.h"
#include "../src/xxh3.h"
#include "explore.h"

enum { HEADER = 192, PAGE = 4096, STRIPPED = 1, PATCH = 2 };

static uint64_t index_end(const uint8_t *pak) {
    uint32_t flags = abi_u32(pak + 16);
    uint64_t entries = abi_u32(pak + 28), references = abi_u32(pak + 32), outside = abi_u32(pak + 36);
    uint64_t slots = UINT64_C(1) << abi_u32(pak + 56) % 32, end = HEADER;
    const uint64_t sections[] = {
        4 * (UINT64_C(2) + abi_u32(pak + 40) + abi_u32(pak + 44)), abi_u32(pak + 48), 64 * entries, 8 * entries,
        4 * slots, 4 * slots, 4 * (entries + 1), 8 * references, references, 8 * outside,
        flags & STRIPPED ? 0 : 4 * (entries + outside + 1), abi_u32(pak + 52), flags & PATCH ? 64 : 0,
        UINT64_C(8) * abi_u32(pak + 88),
    };
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) end += (sections[i] + 7) / 8 * 8;
    return end;
}

static void put_checksum(uint8_t *to, const uint8_t *bytes, size_t size) {
    abi_u128 sum = abi_xxh3(bytes, size);
    for (int i = 0; i < 16; i++) to[i] = (uint8_t)((i < 8 ? sum.high : sum.low) >> (56 - i % 8 * 8));
}

void mend_checksums(uint8_t *pak, size_t size) {
    if (size < HEADER) return;
    uint64_t end = index_end(pak), pages = (end + PAGE - 1) / PAGE;
    if (end + 8 * pages <= size) {
        for (size_t page = 0; page < pages; page++) {
            size_t from = page ? page * PAGE : HEADER, to = page + 1 < pages ? (page + 1) * PAGE : (size_t)end;
            uint64_t sum = abi_xxh3(pak + from, to - from).low;
            memcpy(pak + end + 8 * page, &sum, 8);
        }
        put_checksum(pak + 72, pak + end, 8 * (size_t)pages);
    }
    put_checksum(pak + 176, pak, 176);
}
