#include "payload.h"

#include "asset.h"
#include "bytes.h"
#include "xxh3.h"

ab_result abi_verify(const abi_row *row, const abi_window *stored) {
    if (!row->checksum || abi_has_checksum(stored->bytes, stored->size, row->checksum)) return AB_OK;
    return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: it fails its checksum");
}

static ab_result open_asset(const abi_row *row, const ab_asset_type *type, abi_payload *payload) {
    abi_reason reason;
    /* A studio's rule may give its own bytes a known type's name. The checksum
     * tells those, which load as plain bytes, from a damaged header. */
    if (!abi_has_magic(type, payload)) return abi_verify(row, &payload->window);
    ab_result result = abi_asset_open(row->host, type, payload, reason);
    if (result != AB_OK && reason[0]) abi_row_report(row, "%s", reason);
    return result;
}

static ab_result fetch(abi_decoders *decoders, const abi_row *row, abi_payload *payload) {
    const abi_window *stored = &payload->window;
    if (row->compression == ABI_NONE && (uintptr_t)stored->bytes % AB_BULK_ALIGNMENT == 0) {
        payload->bytes = stored->bytes;
        payload->size = stored->size;
        return AB_OK;
    }
    if (row->compression != ABI_NONE) ABI_TRY(abi_check_chunks(row, stored->bytes));
    if (!row->host->settings.allocate) payload->owned = abi_copy_allocate(&decoders->copies, row->entry.size, &payload->block);
    /* An empty asset still has an address, so that NULL means stale. */
    if (!payload->owned) payload->owned = abi_allocate(row->host, row->entry.size ? row->entry.size : 1);
    if (!payload->owned) return AB_ERROR_MEMORY;
    payload->bytes = payload->owned;
    payload->size = (size_t)row->entry.size;
    if (row->compression != ABI_NONE) return abi_decompress(decoders, row, stored->bytes, payload->owned);
    memcpy(payload->owned, stored->bytes, payload->size);
    return AB_OK;
}

ab_result abi_payload_read(abi_decoders *decoders, const abi_row *row, const ab_asset_type *type, abi_payload *payload) {
    *payload = (abi_payload){0};
    ABI_TRY(abi_window_open(row, 0, row->stored_size, &payload->window));
    ab_result result = row->host->settings.verify_checksums ? abi_verify(row, &payload->window) : AB_OK;
    if (result == AB_OK) result = fetch(decoders, row, payload);
    if (result == AB_OK && type) result = open_asset(row, type, payload);
    if (result != AB_OK) {
        abi_payload_free(row->host, payload);
    } else if (payload->owned) {
        abi_window_close(row->host, &payload->window);
    }
    return result;
}

void abi_payload_free(abi_host *host, abi_payload *payload) {
    if (payload->block) {
        abi_copy_free(payload->block, payload->owned, payload->size);
    } else {
        abi_free(host, payload->owned, payload->size ? payload->size : 1);
    }
    abi_window_close(host, &payload->window);
    *payload = (abi_payload){0};
}
