#include "abuild.h"

ab_id ab_id_of(const char *name) {
    ab_id id = UINT64_C(0xcbf29ce484222325);
    for (; name && *name; name++) id = (id ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
    return id;
}

static int hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    if (c >= 'a' && c <= 'f') return c - 'a' + 10;
    if (c >= 'A' && c <= 'F') return c - 'A' + 10;
    return -1;
}

ab_result ab_guid_parse(const char *text, ab_guid *guid) {
    ab_guid parsed = {{0}};
    if (!text || !guid) return AB_ERROR_ARGUMENT;
    for (int i = 0; i < 32; i++) {
        int digit = hex_digit(text[i]);
        if (digit < 0) return AB_ERROR_ARGUMENT;
        parsed.bytes[i / 2] = (uint8_t)(parsed.bytes[i / 2] << 4 | digit);
    }
    if (text[32] != 0) return AB_ERROR_ARGUMENT;
    *guid = parsed;
    return AB_OK;
}
