#include "asset.h"

#include "bytes.h"
#include "migrate.h"

#define TYPE_OF(name, NAME) ab_type_of_##name,
static const ab_asset_type *(*const builtins[])(void) = {AB_BUILTIN_TYPES(TYPE_OF)};

const ab_asset_type *abi_builtin_type(const char *name, uint32_t magic) {
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++) {
        const ab_asset_type *type = builtins[i]();
        if (name ? strcmp(type->name, name) == 0 : type->magic == magic) return type;
    }
    return NULL;
}

int abi_has_magic(const ab_asset_type *type, const abi_payload *payload) {
    if (payload->size < sizeof(ab_asset_header)) return 0;
    return abi_u32(payload->bytes) == type->magic || abi_u32(payload->bytes) == abi_swap32(type->magic);
}

static ab_result check(const abi_host *host, const ab_asset_type *type, const ab_migration *older,
                       const abi_payload *payload, abi_reason reason) {
    const ab_asset_header *header = (const ab_asset_header *)payload->bytes;
    const char *fault = NULL;
    ab_validator validator;
    if (header->flags != (abi_big_endian() ? AB_ASSET_BIG_ENDIAN : 0) || header->zero != 0) {
        return ABI_REFUSE(reason, AB_ERROR_UNSUPPORTED, "has flags that this runtime does not know");
    }
    if (!ab_validator_start(&validator, header, payload->size, older ? older->root_size : type->root_size)) {
        return ABI_REFUSE(reason, AB_ERROR_DAMAGED, "is damaged: its sections do not fit its size");
    }
    /* Migration writes by what it reads, so older data is never trusted. */
    if (older) {
        if (!abi_validate_older(type, older, &validator)) fault = validator.fault ? validator.fault : type->name;
    } else if (!host->settings.skip_validation) {
        fault = abi_validate(type, &validator) ? abi_size_fault(type->magic, header + 1) : validator.fault;
    }
    return fault ? ABI_REFUSE(reason, AB_ERROR_DAMAGED, "is damaged: %s is not valid", fault) : AB_OK;
}

ab_result abi_asset_open(abi_host *host, const ab_asset_type *type, abi_payload *payload, abi_reason reason) {
    const ab_asset_header *header = (const ab_asset_header *)payload->bytes;
    const ab_migration *older = NULL;
    reason[0] = 0;
    /* Byte 9 holds the flag of a big-endian asset, and decides where a magic reads the same both ways. */
    if (header->magic != type->magic || (type->magic == abi_swap32(type->magic) && payload->bytes[9] != abi_big_endian())) {
        return ABI_REFUSE(reason, AB_ERROR_BYTE_ORDER, "is %s, and this machine is %s", abi_order_name(!abi_big_endian()),
                          abi_order_name(abi_big_endian()));
    }
    for (uint32_t i = 0; i < type->migration_count; i++) {
        if (type->migrations[i].version == header->version) older = &type->migrations[i];
    }
    if (!older && header->version != type->version) {
        return ABI_REFUSE(reason, AB_ERROR_VERSION, "is %s %s of version %lu, and this runtime reads version %lu%s",
                          strchr("aeiou", type->name[0]) ? "an" : "a", type->name, (unsigned long)header->version,
                          (unsigned long)type->version,
                          header->version > type->version ? ": update the game" : " and has no migration from that: cook it again");
    }
    if (older) {
        ABI_TRY(check(host, type, older, payload, reason));
        ABI_TRY(abi_migrate(host, type, older, payload, reason));
    }
    /* A migrated copy is checked too, for the fields of a built-in type that must agree. */
    ABI_TRY(check(host, type, NULL, payload, reason));
    payload->magic = type->magic;
    return AB_OK;
}
