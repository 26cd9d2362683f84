/* Reads and rewrites the older versions of a type, by its generated tables. */
#ifndef ABUILD_MIGRATE_H
#define ABUILD_MIGRATE_H

#include "asset.h"

/* Checks the insides of an asset of an older version, as the generated validator of
 * that version did. The validator must have been started on it. */
int abi_validate_older(const ab_asset_type *type, const ab_migration *from, ab_validator *validator);

/* The same for an asset of the current version, with the type's function or its tables. */
int abi_validate(const ab_asset_type *type, ab_validator *validator);

/* Replaces a valid asset of an older version with a copy of the current one. Whether
 * or not this fails, the caller frees the payload. */
ab_result abi_migrate(abi_host *host, const ab_asset_type *type, const ab_migration *from, abi_payload *payload,
                      abi_reason reason);

#endif
