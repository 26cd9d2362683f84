/* Turns the bytes of a typed asset, from a pak or from anywhere, into a checked asset
 * of the current version. */
#ifndef ABUILD_ASSET_H
#define ABUILD_ASSET_H

#include <stdio.h>

#include "payload.h"

/* Why an asset is refused, in words that follow its name. It stays empty where the
 * error has been reported already. */
typedef char abi_reason[256];
#define ABI_REFUSE(reason, result, ...) ((void)snprintf(reason, sizeof(abi_reason), __VA_ARGS__), result)

/* The built-in type that a pak calls name or, if that is NULL, that has magic. */
const ab_asset_type *abi_builtin_type(const char *name, uint32_t magic);

/* Whether bytes start with a header of the type, in either byte order. */
int abi_has_magic(const ab_asset_type *type, const abi_payload *payload);

/* Takes aligned bytes that have the type's magic. Whether or not this fails, the
 * caller frees the payload. */
ab_result abi_asset_open(abi_host *host, const ab_asset_type *type, abi_payload *payload, abi_reason reason);

#endif
