/* Parses abuild.index where it lies. People edit it, so it may have a byte order mark,
 * any line ends and blank lines, and may have lost the tabs that ended its lines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "loose.h"

typedef struct parser {
    abi_loose *loose;
    char *rest;   /* the lines to come */
    char *fields; /* what is left of this one */
    unsigned long line;
} parser;

#define FAULT(p, result, format, ...) \
    ABI_FAIL((p)->loose->host, result, "%s/abuild.index:%lu: " format, (p)->loose->name, (p)->line, __VA_ARGS__)

static int next_line(parser *p) {
    while (*p->rest) {
        char *line = p->rest;
        size_t length = strcspn(line, "\r\n");
        p->rest += length;
        if (*p->rest == '\r') p->rest++;
        if (*p->rest == '\n') p->rest++;
        p->line++;
        while (length > 0 && line[length - 1] == '\t') length--;
        line[length] = 0;
        p->fields = line;
        if (strspn(line, " \t") < length) return 1;
    }
    return 0;
}

/* A % that starts no escape stands for itself. */
static void unescape(char *text) {
    static const char escapes[][4] = {"%25", "%09", "%0A", "%0D", "%0a", "%0d"}, meanings[] = "%\t\n\r\n\r";
    char *out = text;
    while (*text) {
        char c = *text;
        size_t taken = 1;
        for (size_t i = 0; *text == '%' && i < sizeof escapes / sizeof *escapes; i++) {
            if (strncmp(text, escapes[i], 3) == 0) c = meanings[i], taken = 3;
        }
        text += taken;
        *out++ = c;
    }
    *out = 0;
}

/* Past the line's end, each field is empty. */
static char *next_field(parser *p) {
    char *field = p->fields;
    p->fields += strcspn(field, "\t");
    if (*p->fields) *p->fields++ = 0;
    unescape(field);
    return field;
}

static int parse_id(const char *text, char end, ab_id *id) {
    if (strspn(text, "0123456789abcdefABCDEF") != 16 || text[16] != end) return 0;
    *id = strtoull(text, NULL, 16);
    return 1;
}

static ab_result parse_head(parser *p) {
    if (!next_line(p)) p->line = 1;
    if (strcmp(next_field(p), "abuild-index") != 0) {
        return FAULT(p, AB_ERROR_DAMAGED, "%s", "expected abuild-index and a tab, as abuild pak extract writes");
    }
    const char *version = next_field(p), *order = next_field(p);
    p->loose->platform = next_field(p);
    if (strcmp(version, "1") != 0) {
        return FAULT(p, AB_ERROR_VERSION, "the index is of version \"%s\", and this runtime reads version 1", version);
    }
    int big = strcmp(order, "big") == 0;
    if (!big && strcmp(order, "little") != 0) return FAULT(p, AB_ERROR_DAMAGED, "\"%s\" is neither little nor big", order);
    if (big != abi_big_endian()) {
        return FAULT(p, AB_ERROR_BYTE_ORDER, "the folder is %s, and this machine is %s: build it for this platform",
                     abi_order_name(big), abi_order_name(!big));
    }
    return AB_OK;
}

static ab_result parse_reference(parser *p) {
    static const char modes[][9] = {"eager", "lazy", "external"};
    abi_loose *loose = p->loose;
    const char *field = next_field(p);
    ab_id id;
    for (uint8_t mode = 0; mode <= AB_REFERENCE_EXTERNAL && parse_id(field, ':', &id); mode++) {
        if (strcmp(field + 17, modes[mode]) != 0) continue;
        loose->reference_ids[loose->reference_count] = id;
        loose->reference_modes[loose->reference_count++] = mode;
        return AB_OK;
    }
    return FAULT(p, AB_ERROR_DAMAGED, "\"%s\" is not a reference: write an ID, a colon, and eager, lazy or external", field);
}

static ab_result add_entry(parser *p, const abi_loose_entry *line) {
    abi_loose *loose = p->loose;
    uint32_t *by_id = abi_loose_slot(loose, line->entry.id, NULL), *by_guid = abi_loose_slot(loose, 0, &line->entry.guid);
    if (*by_id || *by_guid) {
        return FAULT(p, AB_ERROR_DAMAGED, "%s has the %s of %s: change or remove one of their lines", line->path,
                     *by_id ? "ID" : "GUID", loose->entries[(*by_id ? *by_id : *by_guid) - 1].path);
    }
    loose->entries[loose->count++] = *line;
    *by_id = *by_guid = loose->count;
    return AB_OK;
}

static ab_result parse_entry(parser *p) {
    abi_loose_entry line = {.first_reference = p->loose->reference_count};
    ab_entry *entry = &line.entry;
    const char *id = next_field(p), *guid = next_field(p);
    entry->type = next_field(p);
    line.path = next_field(p);
    entry->name = next_field(p);
    if (!*entry->type || !*line.path) {
        return FAULT(p, AB_ERROR_DAMAGED, "%s", "expected an ID, a GUID, a type and a path, with a tab between each two");
    }
    if (!*entry->name) entry->name = NULL;
    int has_id = parse_id(id, 0, &entry->id);
    if (entry->name && (!has_id || entry->id != ab_id_of(entry->name))) {
        return FAULT(p, AB_ERROR_DAMAGED, "the ID of %s is %016llx, and not \"%s\"", entry->name,
                     (unsigned long long)ab_id_of(entry->name), id);
    }
    if (!has_id) return FAULT(p, AB_ERROR_DAMAGED, "\"%s\" is not an ID of 16 hex digits", id);
    if (ab_guid_parse(guid, &entry->guid) != AB_OK) return FAULT(p, AB_ERROR_DAMAGED, "\"%s\" is not a GUID of 32 hex digits", guid);
    if (!abi_path_is_inside(line.path)) {
        return FAULT(p, AB_ERROR_DAMAGED, "%s is not a path inside the folder: write it with / and with no . or ..", line.path);
    }
    for (; *p->fields; entry->reference_count++) ABI_TRY(parse_reference(p));
    return add_entry(p, &line);
}

/* Only what has parsed is stored, so the text's size bounds both counts, however many
 * line ends and colons it has. */
static ab_result make_tables(abi_loose *loose) {
    enum { SHORTEST_LINE = 16 + 32 + 5, SHORTEST_REFERENCE = 16 + 5 };
    uint64_t lines = 1, references = 0;
    for (const char *c = loose->text; *c; c++) {
        lines += *c == '\n' || (*c == '\r' && c[1] != '\n');
        references += *c == ':';
    }
    if (lines > loose->text_size / SHORTEST_LINE) lines = loose->text_size / SHORTEST_LINE;
    if (references > loose->text_size / SHORTEST_REFERENCE) references = loose->text_size / SHORTEST_REFERENCE;
    for (loose->slot_bits = 1; UINT64_C(1) << loose->slot_bits < 2 * lines;) loose->slot_bits++;
    uint64_t slots = UINT64_C(2) << loose->slot_bits;
    uint64_t size = references * (sizeof(ab_id) + 1) + lines * sizeof *loose->entries + slots * sizeof *loose->slots;
    loose->tables = abi_allocate(loose->host, size);
    if (!loose->tables) return AB_ERROR_MEMORY;
    loose->tables_size = (size_t)size;
    loose->reference_ids = loose->tables;
    loose->entries = (void *)(loose->reference_ids + references);
    loose->slots = (void *)(loose->entries + lines);
    loose->reference_modes = (void *)(loose->slots + slots);
    memset(loose->slots, 0, (size_t)slots * sizeof *loose->slots);
    return AB_OK;
}

ab_result abi_loose_parse(abi_loose *loose) {
    parser p = {loose, loose->text, loose->text + loose->text_size - 1, 0};
    if (strlen(loose->text) != loose->text_size - 1) {
        return ABI_FAIL(loose->host, AB_ERROR_DAMAGED, "%s/abuild.index has a zero byte: save it as UTF-8", loose->name);
    }
    if (strncmp(p.rest, "\xef\xbb\xbf", 3) == 0) p.rest += 3;
    ABI_TRY(make_tables(loose));
    ABI_TRY(parse_head(&p));
    while (next_line(&p)) ABI_TRY(parse_entry(&p));
    return AB_OK;
}
