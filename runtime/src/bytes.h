/* Reads integers from any address, since a pak need not be aligned. */
#ifndef ABUILD_BYTES_H
#define ABUILD_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint32_t abi_u32(const uint8_t *p) {
    uint32_t n;
    memcpy(&n, p, sizeof n);
    return n;
}

static inline uint64_t abi_u64(const uint8_t *p) {
    uint64_t n;
    memcpy(&n, p, sizeof n);
    return n;
}

static inline int abi_big_endian(void) { return abi_u32((const uint8_t *)"\0\0\0\1") == 1; }

static inline const char *abi_order_name(int big) { return big ? "big-endian" : "little-endian"; }

static inline uint32_t abi_swap32(uint32_t n) { return n << 24 | (n & 0xff00) << 8 | (n >> 8 & 0xff00) | n >> 24; }

static inline uint64_t abi_swap64(uint64_t n) {
    return (uint64_t)abi_swap32((uint32_t)n) << 32 | abi_swap32((uint32_t)(n >> 32));
}

static inline uint32_t abi_le32(const uint8_t *p) { return abi_big_endian() ? abi_swap32(abi_u32(p)) : abi_u32(p); }
static inline uint64_t abi_le64(const uint8_t *p) { return abi_big_endian() ? abi_swap64(abi_u64(p)) : abi_u64(p); }
static inline uint64_t abi_be64(const uint8_t *p) { return abi_swap64(abi_le64(p)); }

#endif
