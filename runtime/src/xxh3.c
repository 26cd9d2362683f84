/* XXH3, Yann Collet's algorithm, for the one case that paks and assets use: no seed
 * and the default secret. It is here so that the runtime needs no library. */
#include "xxh3.h"

#include "bytes.h"

#define P32_1 UINT64_C(0x9e3779b1)
#define P32_2 UINT64_C(0x85ebca77)
#define P32_3 UINT64_C(0xc2b2ae3d)
#define P64_1 UINT64_C(0x9e3779b185ebca87)
#define P64_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define P64_3 UINT64_C(0x165667b19e3779f9)
#define P64_4 UINT64_C(0x85ebca77c2b2ae63)
#define P64_5 UINT64_C(0x27d4eb2f165667c5)

enum { LANES = 8, STRIPE = 64, STRIPES_IN_BLOCK = 16 };

static const uint8_t secret[192] = {
    0xb8, 0xfe, 0x6c, 0x39, 0x23, 0xa4, 0x4b, 0xbe, 0x7c, 0x01, 0x81, 0x2c, 0xf7, 0x21, 0xad, 0x1c,
    0xde, 0xd4, 0x6d, 0xe9, 0x83, 0x90, 0x97, 0xdb, 0x72, 0x40, 0xa4, 0xa4, 0xb7, 0xb3, 0x67, 0x1f,
    0xcb, 0x79, 0xe6, 0x4e, 0xcc, 0xc0, 0xe5, 0x78, 0x82, 0x5a, 0xd0, 0x7d, 0xcc, 0xff, 0x72, 0x21,
    0xb8, 0x08, 0x46, 0x74, 0xf7, 0x43, 0x24, 0x8e, 0xe0, 0x35, 0x90, 0xe6, 0x81, 0x3a, 0x26, 0x4c,
    0x3c, 0x28, 0x52, 0xbb, 0x91, 0xc3, 0x00, 0xcb, 0x88, 0xd0, 0x65, 0x8b, 0x1b, 0x53, 0x2e, 0xa3,
    0x71, 0x64, 0x48, 0x97, 0xa2, 0x0d, 0xf9, 0x4e, 0x38, 0x19, 0xef, 0x46, 0xa9, 0xde, 0xac, 0xd8,
    0xa8, 0xfa, 0x76, 0x3f, 0xe3, 0x9c, 0x34, 0x3f, 0xf9, 0xdc, 0xbb, 0xc7, 0xc7, 0x0b, 0x4f, 0x1d,
    0x8a, 0x51, 0xe0, 0x4b, 0xcd, 0xb4, 0x59, 0x31, 0xc8, 0x9f, 0x7e, 0xc9, 0xd9, 0x78, 0x73, 0x64,
    0xea, 0xc5, 0xac, 0x83, 0x34, 0xd3, 0xeb, 0xc3, 0xc5, 0x81, 0xa0, 0xff, 0xfa, 0x13, 0x63, 0xeb,
    0x17, 0x0d, 0xdd, 0x51, 0xb7, 0xf0, 0xda, 0x49, 0xd3, 0x16, 0x55, 0x26, 0x29, 0xd4, 0x68, 0x9e,
    0x2b, 0x16, 0xbe, 0x58, 0x7d, 0x47, 0xa1, 0xfc, 0x8f, 0xf8, 0xb8, 0xd1, 0x7a, 0xd0, 0x31, 0xce,
    0x45, 0xcb, 0x3a, 0x8f, 0x95, 0x16, 0x04, 0x28, 0xaf, 0xd7, 0xfb, 0xca, 0xbb, 0x4b, 0x40, 0x7e,
};

static uint64_t key(size_t at) { return abi_le64(secret + at); }

static abi_u128 multiply(uint64_t a, uint64_t b) {
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = (a0 * b0 >> 32) + (uint32_t)(a1 * b0) + a0 * b1;
    return (abi_u128){a * b, a1 * b1 + (a1 * b0 >> 32) + (middle >> 32)};
}

static uint64_t fold(uint64_t a, uint64_t b) {
    abi_u128 product = multiply(a, b);
    return product.low ^ product.high;
}

static uint64_t avalanche(uint64_t h) {
    h = (h ^ h >> 37) * UINT64_C(0x165667919e3779f9);
    return h ^ h >> 32;
}

static uint64_t avalanche_xxh64(uint64_t h) {
    h = (h ^ h >> 33) * P64_2;
    h = (h ^ h >> 29) * P64_3;
    return h ^ h >> 32;
}

static abi_u128 up_to_3(const uint8_t *p, size_t n) {
    uint32_t low = p[n - 1] | (uint32_t)n << 8 | (uint32_t)p[0] << 16 | (uint32_t)p[n / 2] << 24;
    uint32_t high = abi_swap32(low) << 13 | abi_swap32(low) >> 19;
    return (abi_u128){avalanche_xxh64(low ^ (uint32_t)(key(0) ^ key(4))),
                      avalanche_xxh64(high ^ (uint32_t)(key(8) ^ key(12)))};
}

static abi_u128 up_to_8(const uint8_t *p, size_t n) {
    uint64_t both = abi_le32(p) | (uint64_t)abi_le32(p + n - 4) << 32;
    abi_u128 h = multiply(both ^ key(16) ^ key(24), P64_1 + 4 * n);
    h.high += h.low << 1;
    h.low ^= h.high >> 3;
    h.low = (h.low ^ h.low >> 35) * UINT64_C(0x9fb21c651e98df25);
    return (abi_u128){h.low ^ h.low >> 28, avalanche(h.high)};
}

static abi_u128 up_to_16(const uint8_t *p, size_t n) {
    uint64_t last = abi_le64(p + n - 8), keyed = last ^ key(48) ^ key(56);
    abi_u128 m = multiply(abi_le64(p) ^ last ^ key(32) ^ key(40), P64_1);
    m.low += (uint64_t)(n - 1) << 54;
    m.high += keyed + (uint32_t)keyed * (P32_2 - 1);
    abi_u128 h = multiply(m.low ^ abi_swap64(m.high), P64_2);
    return (abi_u128){avalanche(h.low), avalanche(h.high + m.high * P64_2)};
}

static uint64_t mix_16(const uint8_t *p, size_t at) { return fold(abi_le64(p) ^ key(at), abi_le64(p + 8) ^ key(at + 8)); }

static uint64_t mix_half(uint64_t h, const uint8_t *own, const uint8_t *other, size_t at) {
    return (h + mix_16(own, at)) ^ (abi_le64(other) + abi_le64(other + 8));
}

static abi_u128 mix(abi_u128 h, const uint8_t *a, const uint8_t *b, size_t at) {
    return (abi_u128){mix_half(h.low, a, b, at), mix_half(h.high, b, a, at + 16)};
}

static abi_u128 up_to_240(const uint8_t *p, size_t n) {
    abi_u128 h = {n * P64_1, 0};
    if (n <= 128) {
        for (size_t i = (n + 31) / 32; i-- > 0;) h = mix(h, p + 16 * i, p + n - 16 * (i + 1), 32 * i);
    } else {
        for (size_t at = 0; at < 128; at += 32) h = mix(h, p + at, p + at + 16, at);
        h = (abi_u128){avalanche(h.low), avalanche(h.high)};
        for (size_t at = 128; at + 32 <= n; at += 32) h = mix(h, p + at, p + at + 16, at - 125);
        h = mix(h, p + n - 16, p + n - 32, 103);
    }
    return (abi_u128){avalanche(h.low + h.high), 0 - avalanche(h.low * P64_1 + h.high * P64_4 + n * P64_2)};
}

static inline void accumulate(uint64_t *restrict lanes, const uint8_t *restrict stripe, size_t at) {
    for (size_t i = 0; i < LANES; i += 2) {
        uint64_t a = abi_le64(stripe + 8 * i), b = abi_le64(stripe + 8 * i + 8);
        uint64_t keyed_a = a ^ key(at + 8 * i), keyed_b = b ^ key(at + 8 * i + 8);
        lanes[i] += b + (uint32_t)keyed_a * (keyed_a >> 32);
        lanes[i + 1] += a + (uint32_t)keyed_b * (keyed_b >> 32);
    }
}

static uint64_t merge(const uint64_t *lanes, size_t at, uint64_t h) {
    for (size_t i = 0; i < LANES; i += 2) h += fold(lanes[i] ^ key(at + 8 * i), lanes[i + 1] ^ key(at + 8 * i + 8));
    return avalanche(h);
}

static abi_u128 longer(const uint8_t *p, size_t n) {
    uint64_t lanes[LANES] = {P32_3, P64_1, P64_2, P64_3, P64_4, P32_2, P64_5, P32_1};
    for (size_t stripe = 0; stripe < (n - 1) / STRIPE; stripe++) {
        accumulate(lanes, p + stripe * STRIPE, 8 * (stripe % STRIPES_IN_BLOCK));
        if ((stripe + 1) % STRIPES_IN_BLOCK != 0) continue;
        for (size_t i = 0; i < LANES; i++) lanes[i] = (lanes[i] ^ lanes[i] >> 47 ^ key(128 + 8 * i)) * P32_1;
    }
    accumulate(lanes, p + n - STRIPE, 121);
    return (abi_u128){merge(lanes, 11, n * P64_1), merge(lanes, 117, ~(n * P64_2))};
}

abi_u128 abi_xxh3(const uint8_t *data, size_t size) {
    if (size > 240) return longer(data, size);
    if (size > 16) return up_to_240(data, size);
    if (size > 8) return up_to_16(data, size);
    if (size > 3) return up_to_8(data, size);
    if (size > 0) return up_to_3(data, size);
    return (abi_u128){avalanche_xxh64(key(64) ^ key(72)), avalanche_xxh64(key(80) ^ key(88))};
}

uint64_t abi_xxh3_64(const uint8_t *data, size_t size) {
    uint64_t h = size * P64_1;
    if (size > 240) return longer(data, size).low;
    if (size > 128) {
        for (size_t at = 0; at < 128; at += 16) h += mix_16(data + at, at);
        h = avalanche(h);
        for (size_t at = 128; at + 16 <= size; at += 16) h += mix_16(data + at, at - 125);
        return avalanche(h + mix_16(data + size - 16, 119));
    }
    if (size > 16) {
        for (size_t at = 0; 2 * at < size; at += 16) h += mix_16(data + at, 2 * at) + mix_16(data + size - 16 - at, 2 * at + 16);
        return avalanche(h);
    }
    if (size > 8) {
        uint64_t low = abi_le64(data) ^ key(24) ^ key(32), high = abi_le64(data + size - 8) ^ key(40) ^ key(48);
        return avalanche(size + abi_swap64(low) + high + fold(low, high));
    }
    if (size < 4) return up_to_3(data, size).low;
    h = (abi_le32(data + size - 4) | (uint64_t)abi_le32(data) << 32) ^ key(8) ^ key(16);
    h = (h ^ (h << 49 | h >> 15) ^ (h << 24 | h >> 40)) * UINT64_C(0x9fb21c651e98df25);
    h = (h ^ ((h >> 35) + size)) * UINT64_C(0x9fb21c651e98df25);
    return h ^ h >> 28;
}

int abi_has_checksum(const uint8_t *data, size_t size, const uint8_t *checksum) {
    abi_u128 h = abi_xxh3(data, size);
    return h.high == abi_be64(checksum) && h.low == abi_be64(checksum + 8);
}
