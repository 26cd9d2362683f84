/* How generated headers describe a type of asset and its older versions to the
 * runtime. A game passes an ab_asset_type on, and reads only its name, magic and
 * version: the rest may change in any release. docs/versions.md says what they do. */
#ifndef ABUILD_VERSIONS_H
#define ABUILD_VERSIONS_H

#include "layout.h"

typedef enum ab_migration_op {
    AB_MIGRATE_COPY,     /* to.size bytes that need no check */
    AB_MIGRATE_CONSTANT, /* the bits in low */
    AB_MIGRATE_TEXT,     /* a constant string: count bytes of texts, from first */
    AB_MIGRATE_NUMBER,   /* converted; if count is 1, held from low to high */
    AB_MIGRATE_ENUM,     /* members map numbers, and any other becomes low */
    AB_MIGRATE_FLAGS,    /* members map bits, and any other is dropped */
    AB_MIGRATE_STRUCT,   /* members give offsets */
    AB_MIGRATE_UNION,    /* a member for each old tag gives the new one, or 0 */
    /* Each old item goes through the rule item. Members make the new ones after
     * them, up to to.length, and the last member repeats. */
    AB_MIGRATE_ITEMS
} ab_migration_op;

/* What a number is, or how items are held. The first four are those of ab_shape. */
typedef enum ab_migration_form {
    AB_FORM_ARRAY,
    AB_FORM_STRING,
    AB_FORM_OPTIONAL,
    AB_FORM_ONE,
    AB_FORM_BULK,
    AB_FORM_INLINE,
    AB_FORM_UINT,
    AB_FORM_INT,
    AB_FORM_FLOAT
} ab_migration_form;

typedef struct ab_migration_side {
    uint8_t form, section, alignment, reversed; /* a union's member lies at its alignment */
    uint32_t size;                              /* of a number, or of one item */
    uint32_t length;                            /* the items that there always are */
} ab_migration_side;

typedef struct ab_migration_rule {
    uint32_t op;
    ab_migration_side from, to;
    uint32_t item;         /* an index of rules */
    uint32_t first, count; /* in members */
    uint64_t low, high;    /* integers extended to 64 bits, or the bits of doubles */
    const char *name;      /* of a struct or union, for errors */
} ab_migration_rule;

typedef struct ab_migration_member {
    uint64_t from, to;
    uint32_t rule;
} ab_migration_member;

/* An older version, and its way to the next. */
typedef struct ab_migration {
    const char *name; /* its type in a pak */
    uint32_t version, root_size;
    uint32_t layout; /* the rule from this version to itself, which validates it */
    uint32_t rule;
} ab_migration;

typedef struct ab_asset_type {
    const char *name; /* its type in a pak */
    uint32_t magic, version, root_size;
    /* Declarations in other languages leave this NULL. Their migrations have one more
     * entry than migration_count, whose layout validates the current version. */
    int (*validate)(ab_validator *validator, const void *root);
    uint32_t migration_count;
    const ab_migration *migrations; /* the oldest first */
    const ab_migration_rule *rules;
    const ab_migration_member *members;
    const uint8_t *texts;
} ab_asset_type;

#endif
