package gen

import (
	"fmt"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// assetType writes the function that describes an asset's type to the runtime, with
// the tables that migrate its older versions. abuild/versions.h gives their meaning.
func (c cOutput) assetType(t *schema.Type, older []*schema.Type) {
	validate := c.verb("validate_root_of", t)
	c.line("\nstatic inline int %s(ab_validator *c, const void *root) {", validate)
	c.line("    return %s(c, (const %s *)root);\n}", c.validatorOf(t), c.cType(t))
	c.line("\nstatic inline const ab_asset_type *%s(void) {", c.verb("type_of", t))
	tables := "0, NULL, NULL, NULL, NULL"
	if len(older) > 0 {
		if err := c.migrations(t, older); err != nil && c.err == nil {
			c.err = err
		}
		tables = fmt.Sprintf("%d, migrations, rules, members, texts", len(older))
	}
	c.line("    static const ab_asset_type type = {\n        %q, %s, %s, %d,\n        %s, %s};\n    return &type;\n}",
		schema.Snake(t.Name), c.constant(t, "magic"), c.constant(t, "version"), t.Size, validate, tables)
}

// getter writes what the runtime has itself for a built-in type.
func (c cOutput) getter(t *schema.Type) {
	c.line("\n/* The root of a loaded asset, once %s() is registered with the store.", c.verb("type_of", t))
	c.line(" * NULL for a stale handle or another type. */")
	c.line("static inline const %s *%s(const ab_store *store, ab_handle handle) {", c.cType(t), c.verb("get", t))
	c.line("    return (const %s *)ab_get(store, handle, %s);\n}", c.cType(t), c.constant(t, "magic"))
	c.line("\n#ifdef __cplusplus\n/* How abuild.hpp knows the type. */")
	c.line("extern \"C++\" {\nstatic inline const ab_asset_type *ab_type_of(const %s *) { return %s(); }\n}\n#endif", c.cType(t), c.verb("type_of", t))
}

func (c cOutput) migrations(t *schema.Type, older []*schema.Type) error {
	tables := newTables()
	if err := tables.addOlder(t, older); err != nil {
		return err
	}
	array := func(declaration string, rows []string) {
		c.line("    static const %s[] = {\n        %s,\n    };", declaration, strings.Join(rows, ",\n        "))
	}
	array("ab_migration migrations", spell(tables.steps, func(s step) string {
		return fmt.Sprintf("{%q, %du, %d, %d, %d}", s.name, s.version, s.size, s.layout, s.rule)
	}))
	array("ab_migration_rule rules", spell(tables.rules, cRule))
	array("ab_migration_member members", spell(tables.members, func(m member) string {
		return fmt.Sprintf("{%du, %du, %d}", m.from, m.to, m.rule)
	}))
	array("uint8_t texts", tables.textRows())
	return nil
}

func cSide(s side) string {
	if s.form == "" {
		return fmt.Sprintf("{0, 0, %d, 0, %d, 0}", s.alignment, s.size)
	}
	return fmt.Sprintf("{AB_FORM_%s, %d, %d, %d, %d, %d}", append([]any{s.form}, s.numbers()[1:]...)...)
}

func cRule(r rule) string {
	name := "NULL"
	if r.name != "" {
		name = `"` + r.name + `"`
	}
	return fmt.Sprintf("{AB_MIGRATE_%s, %s, %s, %d, %d, %d, %#xu, %#xu, %s}", r.op, cSide(r.from), cSide(r.to), r.item, r.first, r.count, r.low, r.high, name)
}
