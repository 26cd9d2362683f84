#ifndef ABUILD_XXH3_H
#define ABUILD_XXH3_H

#include <stddef.h>
#include <stdint.h>

typedef struct abi_u128 {
    uint64_t low, high;
} abi_u128;

/* The XXH3-128 with no seed. */
abi_u128 abi_xxh3(const uint8_t *data, size_t size);

/* The XXH3-64 with no seed, of at least one byte. */
uint64_t abi_xxh3_64(const uint8_t *data, size_t size);

/* Whether data has a pak's 16-byte checksum. */
int abi_has_checksum(const uint8_t *data, size_t size, const uint8_t *checksum);

#endif
