#include "payload.h"

#include "bytes.h"
#include "xxh3.h"

typedef struct builtin {
    const char *name;
    uint32_t magic, version;
    size_t root_size;
    int (*validate)(ab_validator *validator, const void *root);
} builtin;

#define VALIDATOR(name, NAME) \
    static int validate_##name(ab_validator *validator, const void *root) { return ab_validate_##name(validator, root); }
AB_BUILTIN_TYPES(VALIDATOR)

#define BUILTIN(name, NAME) {#name, AB_##NAME##_MAGIC, AB_##NAME##_VERSION, sizeof(ab_##name), validate_##name},
static const builtin builtins[] = {AB_BUILTIN_TYPES(BUILTIN)};

static ab_result verify(const abi_row *row) {
    if (abi_has_checksum(row->stored, row->stored_size, row->checksum)) return AB_OK;
    return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: it fails its checksum");
}

static ab_result check_asset(const abi_row *row, const builtin *type, abi_payload *payload) {
    const ab_asset_header *header = (const ab_asset_header *)payload->bytes;
    uint32_t magic = payload->size >= sizeof *header ? header->magic : 0;
    ab_validator validator;
    if (magic == abi_swap32(type->magic)) {
        return ABI_ROW_FAIL(row, AB_ERROR_BYTE_ORDER, "is %s, and this machine is %s", abi_order_name(!abi_big_endian()),
                            abi_order_name(abi_big_endian()));
    }
    /* A studio's rule may give its own bytes a built-in type's name. The checksum
     * tells those, which load as plain bytes, from a damaged header. */
    if (magic != type->magic) return verify(row);
    if (header->version != type->version) {
        return ABI_ROW_FAIL(row, AB_ERROR_VERSION, "is a %s of version %lu, and this runtime reads version %lu",
                            type->name, (unsigned long)header->version, (unsigned long)type->version);
    }
    if (header->flags != (abi_big_endian() ? AB_ASSET_BIG_ENDIAN : 0) || header->zero != 0) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "has flags that this runtime does not know");
    }
    if (!ab_validator_start(&validator, header, payload->size, type->root_size)) {
        return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: its sections do not fit its size");
    }
    if (!row->pak->host->settings.skip_validation) {
        const char *fault = type->validate(&validator, header + 1) ? abi_size_fault(magic, header + 1) : validator.fault;
        if (fault) return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: %s is not valid", fault);
    }
    payload->magic = magic;
    return AB_OK;
}

static ab_result fetch(abi_decoder *decoder, const abi_row *row, abi_payload *payload) {
    if (row->compression == ABI_NONE && (uintptr_t)row->stored % AB_BULK_ALIGNMENT == 0) {
        payload->bytes = row->stored;
        payload->size = row->stored_size;
        return AB_OK;
    }
    if (row->compression != ABI_NONE) ABI_TRY(abi_check_chunks(row));
    /* An empty asset still has an address, so that NULL means stale. */
    payload->bytes = payload->owned = abi_allocate(row->pak->host, row->entry.size ? row->entry.size : 1);
    if (!payload->owned) return AB_ERROR_MEMORY;
    payload->size = (size_t)row->entry.size;
    if (row->compression != ABI_NONE) return abi_decompress(decoder, row, payload->owned);
    memcpy(payload->owned, row->stored, payload->size);
    return AB_OK;
}

ab_result abi_payload_read(abi_decoder *decoder, const abi_row *row, abi_payload *payload) {
    *payload = (abi_payload){0};
    if (row->pak->host->settings.verify_checksums) ABI_TRY(verify(row));
    ab_result result = fetch(decoder, row, payload);
    for (size_t i = 0; result == AB_OK && i < sizeof builtins / sizeof *builtins; i++) {
        if (strcmp(row->entry.type, builtins[i].name) == 0) result = check_asset(row, &builtins[i], payload);
    }
    if (result != AB_OK) abi_payload_free(row->pak->host, payload);
    return result;
}

void abi_payload_free(abi_host *host, abi_payload *payload) {
    abi_free(host, payload->owned, payload->size ? payload->size : 1);
    *payload = (abi_payload){0};
}
