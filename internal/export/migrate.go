package export

import (
	"path/filepath"
	"slices"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/schemafile"
)

// migrateTo brings data to the version in a schema file, by way of those in its
// lock. The type that it was cooked with may be nil if the lock has it.
func migrateTo(path string, data []byte, own *schema.Type) ([]byte, *schema.Type, error) {
	root, name, err := schemafile.Root(path)
	if err != nil {
		return nil, nil, err
	}
	placed := func(err error) error {
		m := diag.From(err)
		if m.File != "" && root == filepath.Dir(root) {
			m.File = filepath.Join(root, m.File)
		}
		return m
	}
	f, err := schemafile.Load(root, name)
	if err != nil {
		return nil, nil, placed(err)
	}
	magic, version := headerWord(data, 0), headerWord(data, 4)
	t := assetOf(f, magic)
	if t == nil {
		return nil, nil, diag.Errorf("", "%s has no type with the magic %q", path, wire.MagicText(magic))
	}
	l, err := schemafile.LoadLock(root, t.File)
	if err != nil {
		return nil, nil, placed(err)
	}
	versions := slices.DeleteFunc(append(l.Older(t), t), func(v *schema.Type) bool { return v.Version < version })
	switch {
	case version > t.Version:
		return nil, nil, diag.Errorf("", "it is version %d of %s, newer than version %d in %s", version, t.Name, t.Version, path).WithFix("use a newer schema")
	case versions[0].Version != version && own == nil:
		return nil, nil, diag.Errorf("", "version %d of %s is not in %s", version, t.Name, t.File.Name+lock.Suffix).WithFix("name the pak that has its schema with --base")
	case versions[0].Version != version:
		versions = slices.Insert(versions, 0, own)
	case own != nil:
		if changes := lock.Changes(own, versions[0]); changes != "" {
			return nil, nil, diag.Errorf("", "version %d of %s had another layout when this was cooked: %s", version, t.Name, changes).WithFix("export it without --schema")
		}
	}
	data, err = migrate.Upgrade(data, versions)
	return data, t, err
}
