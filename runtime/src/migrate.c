/* Each version's copy takes two walks of the same rules: one measures its sections,
 * and one writes them, placing everything where the cooker would. */
#include "migrate.h"

#include "bytes.h"
#include "xxh3.h"

static uint64_t load(const uint8_t *p, ab_migration_side side) {
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * side.size - 1);
    memcpy((uint8_t *)&bits + (abi_big_endian() ? sizeof bits - side.size : 0), p, side.size);
    return side.form == AB_FORM_INT ? (bits ^ sign) - sign : bits;
}

static double as_double(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static double real(uint64_t bits, ab_migration_side side) {
    uint32_t word = (uint32_t)bits;
    float x;
    if (side.form == AB_FORM_UINT) return (double)bits;
    if (side.form == AB_FORM_INT) return bits >> 63 ? -(double)(0 - bits) : (double)bits;
    memcpy(&x, &word, sizeof x);
    return side.size == sizeof x ? (double)x : as_double(bits);
}

/* The limit of the new range that an old number is beyond, or NULL. NaN is below all. */
static const uint64_t *limit_of(const ab_migration_rule *r, uint64_t bits) {
    uint64_t bias = (uint64_t)(r->to.form == AB_FORM_INT) << 63;
    if (r->count == 0) return NULL;
    if (r->to.form == AB_FORM_FLOAT) {
        double x = real(bits, r->from);
        if (x > as_double(r->high)) return &r->high;
        return x >= as_double(r->low) ? NULL : &r->low;
    }
    if ((bits ^ bias) > (r->high ^ bias)) return &r->high;
    return (bits ^ bias) >= (r->low ^ bias) ? NULL : &r->low;
}

static uint64_t convert(const ab_migration_rule *r, uint64_t bits) {
    const uint64_t *limit = limit_of(r, bits);
    if (r->to.form != AB_FORM_FLOAT) return limit ? *limit : bits;
    if (!limit && r->from.form == AB_FORM_FLOAT && r->from.size == r->to.size) return bits;
    double x = limit ? as_double(*limit) : real(bits, r->from);
    if (r->to.size == sizeof(float)) {
        float narrow = (float)x;
        return abi_u32((const uint8_t *)&narrow);
    }
    /* CPUs disagree on the NaN that a conversion gives. */
    bits = abi_u64((const uint8_t *)&x);
    return bits << 1 > UINT64_C(0x7ff) << 53 ? UINT64_C(0x7ff8) << 48 : bits;
}

/* Maps an enum's value or a set of flags. Returns whether all of it had a member. */
static int map(const ab_asset_type *type, const ab_migration_rule *r, uint64_t old, uint64_t *mapped) {
    *mapped = r->low;
    for (uint32_t i = 0; i < r->count; i++) {
        const ab_migration_member *member = &type->members[r->first + i];
        if (r->op == AB_MIGRATE_ENUM && old == member->from) {
            *mapped = member->to;
            return 1;
        }
        if (r->op == AB_MIGRATE_FLAGS && (old & member->from)) {
            *mapped |= member->to;
            old &= ~member->from;
        }
    }
    return r->op == AB_MIGRATE_FLAGS && old == 0;
}

static int valid(const ab_asset_type *type, ab_validator *c, uint32_t rule, const uint8_t *p);

static int valid_items(const ab_asset_type *type, ab_validator *c, const ab_migration_rule *r, const uint8_t *p) {
    const ab_migration_side *side = &r->from;
    ab_shape shape = side->form == AB_FORM_BULK ? AB_SHAPE_ARRAY : (ab_shape)side->form;
    uint32_t count = side->length;
    if (side->form != AB_FORM_INLINE) {
        if (side->section == AB_SECTION_STATIC
                ? !ab_enter_pointer(c, (const ab_pointer *)p, shape, side->size, side->alignment)
                : !ab_enter_span(c, (const ab_span *)p, (ab_section)side->section, shape, side->size, side->alignment)) {
            return 0;
        }
        count = abi_u32(p + 4);
        p = c->target;
    }
    for (size_t i = 0; i < count && type->rules[r->item].op != AB_MIGRATE_COPY; i++) {
        if (!valid(type, c, r->item, p + i * side->size)) return 0;
    }
    if (side->form != AB_FORM_INLINE) ab_leave(c);
    return 1;
}

static int valid(const ab_asset_type *type, ab_validator *c, uint32_t rule, const uint8_t *p) {
    const ab_migration_rule *r = &type->rules[rule];
    const ab_migration_member *members = type->members;
    uint64_t n;
    switch (r->op) {
    case AB_MIGRATE_NUMBER: return !limit_of(r, load(p, r->from));
    case AB_MIGRATE_ENUM:
    case AB_MIGRATE_FLAGS: return map(type, r, load(p, r->from), &n);
    case AB_MIGRATE_ITEMS: return valid_items(type, c, r, p);
    case AB_MIGRATE_STRUCT:
        for (uint32_t i = r->first; i < r->first + r->count; i++) {
            if (!valid(type, c, members[i].rule, p + members[i].from)) return ab_invalid(c, r->name);
        }
        return 1;
    case AB_MIGRATE_UNION:
        n = abi_u32(p);
        return n == 0 || (n <= r->count && valid(type, c, members[r->first + n - 1].rule, p + r->from.alignment)) ||
               ab_invalid(c, r->name);
    default: return 1;
    }
}

int abi_validate_older(const ab_asset_type *type, const ab_migration *from, ab_validator *validator) {
    return valid(type, validator, from->layout, (const uint8_t *)(validator->header + 1));
}

int abi_validate(const ab_asset_type *type, ab_validator *validator) {
    if (type->validate) return type->validate(validator, validator->header + 1);
    return abi_validate_older(type, &type->migrations[type->migration_count], validator) ||
           ab_invalid(validator, type->name);
}

typedef struct migrator {
    const ab_asset_type *type;
    const ab_asset_header *old;
    uint8_t *out; /* NULL while measuring */
    /* Where each section starts, and where its next small and bulk data go. */
    uint64_t start[AB_SECTION_COUNT], small[AB_SECTION_COUNT], bulk[AB_SECTION_COUNT];
    int depth;
    const char *fault;
} migrator;

/* Where a value goes: in which section, and how far into the asset. */
typedef struct place {
    int section;
    uint64_t at;
} place;

static const char too_large[] = "be 4 GiB or more";

static place plus(place p, uint64_t n) { return (place){p.section, p.at + n}; }

static uint64_t align_up(uint64_t n, uint64_t alignment) { return (n + alignment - 1) / alignment * alignment; }

static void copy(const migrator *m, place to, const void *from, uint64_t size) {
    if (m->out) memcpy(m->out + to.at, from, (size_t)size);
}

static void put(const migrator *m, place to, uint32_t size, uint64_t bits) {
    copy(m, to, (const uint8_t *)&bits + (abi_big_endian() ? sizeof bits - size : 0), size);
}

/* Makes room for items, and fills in the pointer to them. */
static place reserve(migrator *m, const ab_migration_side *side, place pointer, uint32_t count) {
    int section = side->section == AB_SECTION_STATIC ? pointer.section : side->section;
    uint64_t *end = side->form == AB_FORM_BULK ? &m->bulk[section] : &m->small[section];
    place target = {section, align_up(*end, side->alignment)};
    *end = target.at + (uint64_t)count * side->size + (side->form == AB_FORM_STRING);
    if (*end > UINT32_MAX) m->fault = too_large;
    if (m->depth == AB_MAX_DEPTH) m->fault = "hold a value more than 64 pointers deep";
    put(m, pointer, 4, target.at - (side->section == AB_SECTION_STATIC ? pointer.at : m->start[section]));
    put(m, plus(pointer, 4), 4, count);
    return target;
}

static void apply(migrator *m, uint32_t rule, const uint8_t *from, place to);

static void apply_items(migrator *m, const ab_migration_rule *r, const uint8_t *from, place to) {
    int pointer = r->to.form != AB_FORM_INLINE;
    uint32_t old = r->from.length;
    if (r->from.form != AB_FORM_INLINE) {
        const uint8_t *section = (const uint8_t *)m->old + m->old->sections[r->from.section].offset;
        old = abi_u32(from + 4);
        from = (r->from.section == AB_SECTION_STATIC ? from : section) + abi_u32(from);
    }
    uint32_t count = old > r->to.length ? old : r->to.length;
    if (count == 0) return;
    if (pointer) to = reserve(m, &r->to, to, count);
    if (old == count && m->type->rules[r->item].op == AB_MIGRATE_COPY) {
        copy(m, to, from, (uint64_t)count * r->to.size);
        return;
    }
    m->depth += pointer;
    for (uint32_t n = 0; n < count && !m->fault; n++) {
        uint32_t i = r->to.reversed ? count - 1 - n : n;
        place item = plus(to, (uint64_t)i * r->to.size);
        if (i < old) {
            apply(m, r->item, from + (size_t)i * r->from.size, item);
        } else {
            apply(m, m->type->members[r->first + (i - old < r->count ? i - old : r->count - 1)].rule, from, item);
        }
    }
    m->depth -= pointer;
}

static void apply(migrator *m, uint32_t rule, const uint8_t *from, place to) {
    const ab_migration_rule *r = &m->type->rules[rule];
    const ab_migration_member *members = m->type->members;
    uint64_t n;
    switch (r->op) {
    case AB_MIGRATE_COPY: copy(m, to, from, r->to.size); break;
    case AB_MIGRATE_CONSTANT: put(m, to, r->to.size, r->low); break;
    case AB_MIGRATE_TEXT: copy(m, reserve(m, &r->to, to, r->count), m->type->texts + r->first, r->count); break;
    case AB_MIGRATE_NUMBER: put(m, to, r->to.size, convert(r, load(from, r->from))); break;
    case AB_MIGRATE_ENUM:
    case AB_MIGRATE_FLAGS:
        (void)map(m->type, r, load(from, r->from), &n);
        put(m, to, r->to.size, n);
        break;
    case AB_MIGRATE_STRUCT:
        for (uint32_t i = r->first; i < r->first + r->count && !m->fault; i++) {
            apply(m, members[i].rule, from + members[i].from, plus(to, members[i].to));
        }
        break;
    case AB_MIGRATE_UNION:
        n = abi_u32(from);
        if (n == 0 || members[r->first + n - 1].to == 0) break;
        put(m, to, 4, members[r->first + n - 1].to);
        apply(m, members[r->first + n - 1].rule, from + r->from.alignment, plus(to, r->to.alignment));
        break;
    default: apply_items(m, r, from, to);
    }
}

/* Sets out the sections that m measured in a header, and m for writing them. Returns
 * the asset's size. */
static uint64_t lay_out(migrator *m, ab_asset_header *header) {
    uint64_t end = sizeof *header;
    for (int s = 0; s < AB_SECTION_COUNT; s++) {
        uint64_t start = align_up(end, AB_BULK_ALIGNMENT), bulk = align_up(start + m->small[s], AB_BULK_ALIGNMENT);
        end = m->bulk[s] ? bulk + m->bulk[s] : start + m->small[s];
        header->sections[s].offset = (uint32_t)start;
        header->sections[s].size = (uint32_t)(end - start);
        m->start[s] = m->small[s] = start;
        m->bulk[s] = bulk;
    }
    header->payload_size = (uint32_t)(end - offsetof(ab_asset_header, sections));
    if (end > UINT32_MAX && !m->fault) m->fault = too_large;
    return end;
}

static ab_result step(abi_host *host, const ab_asset_type *type, const ab_migration *from, abi_payload *payload,
                      abi_reason reason) {
    int last = from + 1 == type->migrations + type->migration_count;
    uint32_t root_size = last ? type->root_size : from[1].root_size;
    migrator m = {.type = type, .old = (const ab_asset_header *)payload->bytes, .small = {root_size}};
    const uint8_t *root = payload->bytes + sizeof *m.old;
    ab_asset_header header = *m.old;
    header.version = last ? type->version : from[1].version;
    apply(&m, from->rule, root, (place){AB_SECTION_STATIC, 0});
    uint64_t size = lay_out(&m, &header);
    if (m.fault) {
        return ABI_REFUSE(reason, AB_ERROR_UNSUPPORTED, "cannot migrate from version %lu to %lu: it would %s",
                          (unsigned long)from->version, (unsigned long)header.version, m.fault);
    }
    m.out = abi_allocate(host, size);
    if (!m.out) return AB_ERROR_MEMORY;
    memset(m.out, 0, (size_t)size);
    memcpy(m.out, &header, sizeof header);
    m.small[AB_SECTION_STATIC] += root_size;
    apply(&m, from->rule, root, (place){AB_SECTION_STATIC, sizeof header});
    abi_payload_free(host, payload);
    *payload = (abi_payload){.bytes = m.out, .size = (size_t)size, .owned = m.out};
    return AB_OK;
}

/* Gives an asset the content hash that docs/schema.md defines. */
static ab_result seal(abi_host *host, ab_asset_header *header) {
    const size_t block = 65536, size = header->payload_size, blocks = (size - 1) / block + 1;
    const uint8_t *payload = (const uint8_t *)header + offsetof(ab_asset_header, sections);
    uint64_t *hashes = abi_allocate(host, blocks * sizeof *hashes);
    if (!hashes) return AB_ERROR_MEMORY;
    for (size_t i = 0; i < blocks; i++) {
        uint64_t hash = abi_xxh3_64(payload + i * block, i + 1 < blocks ? block : size - i * block);
        hashes[i] = abi_big_endian() ? abi_swap64(hash) : hash;
    }
    header->hash = abi_xxh3_64((const uint8_t *)hashes, blocks * sizeof *hashes);
    abi_free(host, hashes, blocks * sizeof *hashes);
    return AB_OK;
}

ab_result abi_migrate(abi_host *host, const ab_asset_type *type, const ab_migration *from, abi_payload *payload,
                      abi_reason reason) {
    do {
        ABI_TRY(step(host, type, from, payload, reason));
    } while (++from < type->migrations + type->migration_count);
    return seal(host, payload->owned);
}
