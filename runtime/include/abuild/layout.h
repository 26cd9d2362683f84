/* What the layout of every cooked asset shares. docs/schema.md has the bytes. */
#ifndef ABUILD_LAYOUT_H
#define ABUILD_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

/* C99 has no static assertion, but an array's size may not be negative. */
#define AB_ASSERT_SIZE(type, size) typedef char type##__size_[sizeof(type) == (size) ? 1 : -1]
#define AB_ASSERT_OFFSET(type, name, member, offset) \
    typedef char type##__##name[offsetof(type, member) == (offset) ? 1 : -1]
#define AB_ASSERT_ALIGNMENT(type, alignment) \
    typedef struct { char before; type value; } type##__placed_; \
    typedef char type##__alignment_[offsetof(type##__placed_, value) == (alignment) ? 1 : -1]

/* 32-bit x86 would align a struct of 8-byte numbers to 4. */
#if defined(_MSC_VER)
#define AB_ALIGNED_8 __declspec(align(8))
#elif defined(__GNUC__)
#define AB_ALIGNED_8 __attribute__((aligned(8)))
#else
#define AB_ALIGNED_8
#endif

typedef enum ab_section {
    AB_SECTION_STATIC,    /* read in place for the asset's life */
    AB_SECTION_DYNAMIC,   /* copied for each user, who may change it */
    AB_SECTION_TEMPORARY, /* needed only while loading */
    AB_SECTION_COUNT
} ab_section;

#define AB_ASSET_BIG_ENDIAN 1u
#define AB_BULK_ALIGNMENT 16u
#define AB_MAX_DEPTH 64

/* The first 48 bytes of an asset. Its root struct follows. */
typedef struct ab_asset_header {
    uint32_t magic;
    uint32_t version;
    uint16_t flags;
    uint16_t zero;
    uint32_t payload_size; /* the bytes after hash */
    uint64_t hash;
    struct {
        uint32_t offset; /* from the asset's start */
        uint32_t size;
    } sections[AB_SECTION_COUNT];
} ab_asset_header;
AB_ASSERT_SIZE(ab_asset_header, 48);

/* A position in the reference table of the asset's entry. */
typedef uint32_t ab_slot;
#define AB_NO_SLOT 0xffffffffu

/* Items in the same section, at an offset from this struct. Use it where it
 * lies: a copy of the struct alone points somewhere else. */
typedef struct ab_pointer {
    uint32_t offset;
    uint32_t count;
} ab_pointer;

/* Items in another section, at an offset from that section's start. */
typedef struct ab_span {
    uint32_t offset;
    uint32_t count;
} ab_span;

/* These three return NULL where there are no items. */
static inline const void *ab_pointer_data(const ab_pointer *p) {
    /* The target is outside the object *p, so the sum is made on integers. */
    return p->count ? (const void *)((uintptr_t)p + p->offset) : NULL;
}

static inline const void *ab_span_data(const ab_span *s, const void *section) {
    return s->count && section ? (const char *)section + s->offset : NULL;
}

static inline void *ab_span_mutable(const ab_span *s, void *section) {
    return s->count && section ? (char *)section + s->offset : NULL;
}

/* The data of a string, which is "" where it has none. */
static inline const char *ab_text(const void *data) { return data ? (const char *)data : ""; }

/* The start of a section, given an asset's root struct where it was loaded. */
static inline const void *ab_section_of(const void *root, ab_section section) {
    uintptr_t asset = (uintptr_t)root - sizeof(ab_asset_header);
    return (const void *)(asset + ((const ab_asset_header *)asset)->sections[section].offset);
}

/* The rest serves the generated validators, and may change with them in any release. */

typedef enum ab_shape { AB_SHAPE_ARRAY, AB_SHAPE_STRING, AB_SHAPE_OPTIONAL, AB_SHAPE_ONE } ab_shape;

typedef struct ab_validator {
    const ab_asset_header *header;
    const void *target; /* where the pointer that was last entered leads */
    const char *fault;  /* the innermost field that is invalid */
    /* The bytes that pointers may yet lead to. Pointing forward ends the walk,
     * but without this, shared targets could make it exponential. */
    uint64_t budget;
    int depth;
} ab_validator;

/* Starts on an asset of size bytes, at least a header's, and checks that its
 * sections are in place. */
static inline int ab_validator_start(ab_validator *c, const void *asset, size_t size, size_t root_size) {
    const ab_asset_header *h = (const ab_asset_header *)asset;
    uint64_t end = sizeof *h;
    c->header = h;
    c->target = NULL;
    c->fault = NULL;
    c->budget = size;
    c->depth = 0;
    for (int s = 0; s < AB_SECTION_COUNT; s++) {
        if (h->sections[s].offset != (end + AB_BULK_ALIGNMENT - 1) / AB_BULK_ALIGNMENT * AB_BULK_ALIGNMENT) return 0;
        end = (uint64_t)h->sections[s].offset + h->sections[s].size;
        if (end > size) return 0;
    }
    return (uint64_t)h->payload_size + offsetof(ab_asset_header, sections) == size &&
           h->sections[AB_SECTION_STATIC].size >= root_size;
}

static inline int ab_invalid(ab_validator *c, const char *field) {
    if (!c->fault) c->fault = field;
    return 0;
}

static inline int ab_enter(ab_validator *c, int section, uint64_t base, uint32_t offset, uint32_t count,
                           ab_shape shape, uint32_t item_size, uint32_t alignment) {
    uint64_t start = base + offset;
    uint64_t size = (uint64_t)count * item_size + (shape == AB_SHAPE_STRING);
    uint64_t end = (uint64_t)c->header->sections[section].offset + c->header->sections[section].size;
    c->depth++;
    if ((shape == AB_SHAPE_ONE && count != 1) || (shape == AB_SHAPE_OPTIONAL && count > 1)) return 0;
    if (count == 0) return offset == 0;
    if (start + size > end || start % alignment || size > c->budget || c->depth > AB_MAX_DEPTH) return 0;
    c->budget -= size;
    c->target = (const char *)c->header + start;
    return shape != AB_SHAPE_STRING || ((const char *)c->target)[count] == 0;
}

static inline int ab_enter_pointer(ab_validator *c, const ab_pointer *p, ab_shape shape, uint32_t item_size,
                                   uint32_t alignment) {
    uint64_t at = (uintptr_t)p - (uintptr_t)c->header;
    int section = AB_SECTION_TEMPORARY;
    while (at < c->header->sections[section].offset) section--;
    if (p->count && p->offset < sizeof *p) return 0;
    return ab_enter(c, section, at, p->offset, p->count, shape, item_size, alignment);
}

static inline int ab_enter_span(ab_validator *c, const ab_span *s, ab_section section, ab_shape shape,
                                uint32_t item_size, uint32_t alignment) {
    return ab_enter(c, (int)section, c->header->sections[section].offset, s->offset, s->count, shape, item_size,
                    alignment);
}

static inline void ab_leave(ab_validator *c) { c->depth--; }

static inline int ab_uint_within(uint64_t v, uint64_t low, uint64_t high) { return low <= v && v <= high; }
static inline int ab_int_within(int64_t v, int64_t low, int64_t high) { return low <= v && v <= high; }
static inline int ab_float_within(double v, double low, double high) { return low <= v && v <= high; }

#endif
