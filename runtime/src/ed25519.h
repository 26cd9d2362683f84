#ifndef ABUILD_ED25519_H
#define ABUILD_ED25519_H

#include <stddef.h>
#include <stdint.h>

/* Whether a key signed a message, by RFC 8032 without the cofactor. A key of small
 * order, and a key, R or S that is not in its one canonical form, never pass. */
int abi_ed25519_verify(const uint8_t key[32], const uint8_t signature[64], const uint8_t *message, size_t size);

#endif
