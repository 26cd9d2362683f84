#include "payload.h"

#include "asset.h"
#include "bytes.h"
#include "xxh3.h"

static ab_result verify(const abi_row *row) {
    if (abi_has_checksum(row->stored, row->stored_size, row->checksum)) return AB_OK;
    return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: it fails its checksum");
}

static ab_result open_asset(const abi_row *row, const ab_asset_type *type, abi_payload *payload) {
    abi_reason reason;
    /* A studio's rule may give its own bytes a known type's name. The checksum
     * tells those, which load as plain bytes, from a damaged header. */
    if (!abi_has_magic(type, payload)) return verify(row);
    ab_result result = abi_asset_open(row->pak->host, type, payload, reason);
    if (result != AB_OK && reason[0]) abi_row_report(row, "%s", reason);
    return result;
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

ab_result abi_payload_read(abi_decoder *decoder, const abi_row *row, const ab_asset_type *type, abi_payload *payload) {
    *payload = (abi_payload){0};
    if (row->pak->host->settings.verify_checksums) ABI_TRY(verify(row));
    ab_result result = fetch(decoder, row, payload);
    if (result == AB_OK && type) result = open_asset(row, type, payload);
    if (result != AB_OK) abi_payload_free(row->pak->host, payload);
    return result;
}

void abi_payload_free(abi_host *host, abi_payload *payload) {
    abi_free(host, payload->owned, payload->size ? payload->size : 1);
    *payload = (abi_payload){0};
}
