/* Assets that are read from any bytes, without a store. */
#include "asset.h"
#include "bytes.h"

static ab_result open_bytes(abi_host *host, const ab_asset_type *type, abi_payload *payload) {
    abi_reason reason;
    if (!host->settings.allocate != !host->settings.deallocate) {
        return ABI_FAIL(host, AB_ERROR_ARGUMENT, "ab_view_open: give both allocate and deallocate, or neither");
    }
    if (!type || !payload->bytes) return ABI_FAIL(host, AB_ERROR_ARGUMENT, "ab_view_open: type or bytes is NULL");
    if (!abi_has_magic(type, payload)) return ABI_FAIL(host, AB_ERROR_DAMAGED, "this data is no cooked %s", type->name);
    if ((uintptr_t)payload->bytes % AB_BULK_ALIGNMENT != 0) {
        payload->owned = abi_allocate(host, payload->size);
        if (!payload->owned) return AB_ERROR_MEMORY;
        payload->bytes = memcpy(payload->owned, payload->bytes, payload->size);
    }
    ab_result result = abi_asset_open(host, type, payload, reason);
    if (result != AB_OK && reason[0]) abi_report(host, "this data %s", reason);
    return result;
}

ab_result ab_view_open(const ab_settings *settings, const ab_asset_type *type, const void *bytes, size_t size,
                       ab_view *view) {
    abi_host host = {.shared = NULL};
    abi_payload payload = {.bytes = bytes, .size = size};
    if (settings) host.settings = *settings;
    if (!view) return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_view_open: view is NULL");
    ab_result result = open_bytes(&host, type, &payload);
    if (result != AB_OK) abi_payload_free(&host, &payload);
    *view = (ab_view){.root = payload.bytes ? payload.bytes + sizeof(ab_asset_header) : NULL,
                      .bytes = payload.bytes,
                      .size = payload.size,
                      .copy = payload.owned,
                      .settings = host.settings};
    (void)snprintf(view->error, sizeof view->error, "%.*s", (int)sizeof view->error - 1, host.error);
    return result;
}

ab_result ab_view_component(const ab_settings *settings, const ab_asset_type *type, const ab_prefab_node *node,
                            ab_view *view) {
    if (view) *view = (ab_view){0};
    if (!type || !node || !view) return AB_ERROR_ARGUMENT;
    for (uint32_t i = 0; i < node->components.count; i++) {
        const ab_prefab_component *component = &ab_prefab_node_components(node)[i];
        if (component->magic != type->magic) continue;
        /* Bulk data that is empty has no address, and is damaged rather than missing. */
        const void *bytes = component->data.count ? (const void *)ab_prefab_component_data(component) : "";
        return ab_view_open(settings, type, bytes, component->data.count, view);
    }
    (void)snprintf(view->error, sizeof view->error, "this node has no %s", type->name);
    return AB_ERROR_NOT_FOUND;
}

void ab_view_close(ab_view *view) {
    if (!view) return;
    abi_host host = {.settings = view->settings};
    abi_free(&host, view->copy, view->size);
    *view = (ab_view){0};
}
