/* Code generated from schema.schema. DO NOT EDIT. */
#ifndef ABUILD_SCHEMA_SCHEMA_H
#define ABUILD_SCHEMA_SCHEMA_H

#include "versions.h"

typedef struct ab_schema_member ab_schema_member;
typedef struct ab_schema_declaration ab_schema_declaration;
typedef struct ab_schema ab_schema;

/* What a declaration declares. An asset is a struct with a version. */
typedef uint8_t ab_schema_kind;
#define AB_SCHEMA_KIND_STRUCTURE 1u
#define AB_SCHEMA_KIND_VARIANT 2u
#define AB_SCHEMA_KIND_ENUMERATION 3u
#define AB_SCHEMA_KIND_FLAG_SET 4u

/* A field of a struct, or a member of a union, an enum or a set of flags. */
struct AB_ALIGNED_8 ab_schema_member {
    ab_pointer name;
    /* a field's type as the language writes it, such as "[]ref Texture" */
    ab_pointer spelling;
    /* its default and attributes, likewise */
    ab_pointer attributes;
    /* a field's offset, or the value of an enum's member or a flag */
    uint64_t number;
};
AB_ASSERT_SIZE(ab_schema_member, 32);
AB_ASSERT_ALIGNMENT(ab_schema_member, 8);
AB_ASSERT_OFFSET(ab_schema_member, name, name, 0);
AB_ASSERT_OFFSET(ab_schema_member, spelling, spelling, 8);
AB_ASSERT_OFFSET(ab_schema_member, attributes, attributes, 16);
AB_ASSERT_OFFSET(ab_schema_member, number, number, 24);

/* One type, laid out. */
struct ab_schema_declaration {
    ab_pointer name;
    ab_schema_kind kind;
    uint8_t pad9_[3];
    uint32_t size;
    uint32_t alignment;
    /* 0 unless it is an asset */
    uint32_t magic;
    /* likewise */
    uint32_t version;
    ab_pointer members;
};
AB_ASSERT_SIZE(ab_schema_declaration, 36);
AB_ASSERT_ALIGNMENT(ab_schema_declaration, 4);
AB_ASSERT_OFFSET(ab_schema_declaration, name, name, 0);
AB_ASSERT_OFFSET(ab_schema_declaration, kind, kind, 8);
AB_ASSERT_OFFSET(ab_schema_declaration, size, size, 12);
AB_ASSERT_OFFSET(ab_schema_declaration, alignment, alignment, 16);
AB_ASSERT_OFFSET(ab_schema_declaration, magic, magic, 20);
AB_ASSERT_OFFSET(ab_schema_declaration, version, version, 24);
AB_ASSERT_OFFSET(ab_schema_declaration, members, members, 28);

/* A studio's types, with no comments or paths. Data that was cooked against them
 * has this as its last reference. */
struct ab_schema {
    /* of a file and its imports, by name */
    ab_pointer declarations;
};
#define AB_SCHEMA_MAGIC 0x48435341u
#define AB_SCHEMA_VERSION 1u
AB_ASSERT_SIZE(ab_schema, 8);
AB_ASSERT_ALIGNMENT(ab_schema, 4);
AB_ASSERT_OFFSET(ab_schema, declarations, declarations, 0);

static inline const char *ab_schema_member_name(const ab_schema_member *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_schema_member_spelling(const ab_schema_member *v) {
    return (const char *)ab_text(ab_pointer_data(&v->spelling));
}

static inline const char *ab_schema_member_attributes(const ab_schema_member *v) {
    return (const char *)ab_text(ab_pointer_data(&v->attributes));
}

static inline const char *ab_schema_declaration_name(const ab_schema_declaration *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_schema_member *ab_schema_declaration_members(const ab_schema_declaration *v) {
    return (const ab_schema_member *)ab_pointer_data(&v->members);
}

static inline const ab_schema_declaration *ab_schema_declarations(const ab_schema *v) {
    return (const ab_schema_declaration *)ab_pointer_data(&v->declarations);
}

static inline int ab_validate_schema_kind(ab_validator *c, const ab_schema_kind *v);
static inline int ab_validate_schema_member(ab_validator *c, const ab_schema_member *v);
static inline int ab_validate_schema_declaration(ab_validator *c, const ab_schema_declaration *v);
static inline int ab_validate_schema(ab_validator *c, const ab_schema *v);

static inline int ab_validate_schema_kind(ab_validator *c, const ab_schema_kind *v) {
    (void)c;
    switch (*v) {
    case AB_SCHEMA_KIND_STRUCTURE:
    case AB_SCHEMA_KIND_VARIANT:
    case AB_SCHEMA_KIND_ENUMERATION:
    case AB_SCHEMA_KIND_FLAG_SET:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_schema_member(ab_validator *c, const ab_schema_member *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "SchemaMember.name");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->spelling, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "SchemaMember.spelling");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->attributes, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "SchemaMember.attributes");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_schema_declaration(ab_validator *c, const ab_schema_declaration *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "SchemaDeclaration.name");
    ab_leave(c);
    if (!ab_validate_schema_kind(c, &v->kind)) return ab_invalid(c, "SchemaDeclaration.kind");
    if (!ab_enter_pointer(c, &v->members, AB_SHAPE_ARRAY, 32, 8)) return ab_invalid(c, "SchemaDeclaration.members");
    {
        const ab_schema_member *p1 = (const ab_schema_member *)c->target;
        for (size_t i2 = 0; i2 < v->members.count; i2++) {
            if (!ab_validate_schema_member(c, &p1[i2])) return ab_invalid(c, "SchemaDeclaration.members");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_schema(ab_validator *c, const ab_schema *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->declarations, AB_SHAPE_ARRAY, 36, 4)) return ab_invalid(c, "Schema.declarations");
    {
        const ab_schema_declaration *p1 = (const ab_schema_declaration *)c->target;
        for (size_t i2 = 0; i2 < v->declarations.count; i2++) {
            if (!ab_validate_schema_declaration(c, &p1[i2])) return ab_invalid(c, "Schema.declarations");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_schema(ab_validator *c, const void *root) {
    return ab_validate_schema(c, (const ab_schema *)root);
}

static inline const ab_asset_type *ab_type_of_schema(void) {
    static const ab_asset_type type = {
        "schema", AB_SCHEMA_MAGIC, AB_SCHEMA_VERSION, 8,
        ab_validate_root_of_schema, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
