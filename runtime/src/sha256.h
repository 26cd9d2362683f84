#ifndef ABUILD_SHA256_H
#define ABUILD_SHA256_H

#include <stddef.h>
#include <stdint.h>

typedef void abi_sha256_function(const uint8_t *data, size_t size, uint8_t hash[32]);

/* SHA-256 in plain C. */
void abi_sha256(const uint8_t *data, size_t size, uint8_t hash[32]);

/* The fastest SHA-256 that this processor runs. Asking is slow in a virtual
 * machine, so keep the answer. */
abi_sha256_function *abi_sha256_fastest(void);

#endif
