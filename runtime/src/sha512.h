#ifndef ABUILD_SHA512_H
#define ABUILD_SHA512_H

#include <stddef.h>
#include <stdint.h>

/* The SHA-512 of a prefix of 64 bytes and then data, which is all that Ed25519 needs. */
void abi_sha512(const uint8_t prefix[64], const uint8_t *data, size_t size, uint8_t hash[64]);

#endif
