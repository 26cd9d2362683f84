package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/lock"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/pak"
)

// jsonExport is one entry on its way to JSON.
type jsonExport struct {
	*model.Asset
	references []pak.Reference
	schemas    map[*model.Asset]*schema.File
}

// exportJSON gives any entry as JSON. With a schema's path, it first migrates the
// entry to that file's version.
func exportJSON(a *model.Asset, references []pak.Reference, schemaPath string) ([]byte, error) {
	j := &jsonExport{a, references, map[*model.Asset]*schema.File{}}
	data := a.Data
	t, foreign := cooked.SchemaOf(data)
	var err error
	switch studio := foreign != nil && j.isData(); {
	case schemaPath != "" && !studio:
		return nil, diag.Errorf("", "--schema goes only with data of a studio's type, and this is of type %s", printable(a.Type))
	case studio:
		data, t, err = j.studioData(schemaPath)
	case a.Type == "raw" || foreign != nil && !cooked.IsBuiltIn(a.Type):
		return untypedJSON(a)
	default:
		err = foreign
	}
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = wire.DumpWith(&b, data, t, wire.Hooks{Ref: j.reference, Embedded: j.typeIn})
	return b.Bytes(), err
}

// isData tells what the data rule cooked from the bytes of a studio's own rule.
func (j *jsonExport) isData() bool {
	last := len(j.references) - 1
	if j.Type == "raw" || last < 0 || j.references[last].Mode != pak.Lazy {
		return false
	}
	if _, err := wire.Magic(j.Data); err != nil || int64(headerWord(j.Data, 12))+24 != int64(len(j.Data)) {
		return false
	}
	to, err := j.Reference(last)
	return err != nil || to == nil || to.Type == "schema"
}

// headerWord reads a u32 of a whole header.
func headerWord(data []byte, offset int) uint32 {
	if wire.OrderOf(data) == wire.Big {
		return binary.BigEndian.Uint32(data[offset:])
	}
	return binary.LittleEndian.Uint32(data[offset:])
}

// typeIn returns data's type from the schema in a slot, or nil if that is in a
// pak that is not at hand.
func (j *jsonExport) typeIn(data []byte, slot uint32) (*schema.Type, error) {
	magic, err := wire.Magic(data)
	if err != nil {
		return nil, err
	}
	a, err := j.Reference(int(slot))
	if a == nil {
		return nil, err
	}
	if j.schemas[a] == nil {
		if j.schemas[a], err = cooked.LoadSchema(a.Data); err != nil {
			return nil, fmt.Errorf("%s: %w", printable(a.Name), err)
		}
	}
	t := assetOf(j.schemas[a], magic)
	if t == nil {
		return nil, diag.Errorf("", "%s has no type with the magic %q", printable(a.Name), wire.MagicText(magic)).WithFix("use paks from one build")
	}
	return t, nil
}

// studioData returns the entry's bytes and their type, after any migration.
func (j *jsonExport) studioData(schemaPath string) ([]byte, *schema.Type, error) {
	last := len(j.references) - 1
	t, err := j.typeIn(j.Data, uint32(last))
	name, version := printable(j.references[last].String()), headerWord(j.Data, 4)
	switch {
	case err != nil:
		return nil, nil, err
	case schemaPath != "":
		if t != nil && t.Version != version { // a base from another build
			t = nil
		}
		return migrateTo(schemaPath, j.Data, t)
	case t == nil:
		return nil, nil, diag.Errorf("", "its schema, %s, is in another pak", name).WithFix("name that pak with --base, or the schema's file with --schema")
	case t.Version != version:
		return nil, nil, diag.Errorf("", "it is version %d of %s, and %s has version %d", version, t.Name, name, t.Version).
			WithFix("use paks from one build, or name the schema's file with --schema")
	}
	return j.Data, t, nil
}

func assetOf(root *schema.File, magic uint32) *schema.Type {
	for _, f := range root.Closure() {
		for _, t := range f.Types {
			if t.IsAsset() && t.Magic == magic {
				return t
			}
		}
	}
	return nil
}

// reference spells a slot as a data file would. A pak with no names has only the slot.
func (j *jsonExport) reference(t *schema.Type, slot uint32) string {
	if int64(slot) >= int64(len(j.references)) || j.references[slot].Name == "" {
		return strconv.FormatUint(uint64(slot), 10)
	}
	r, options := j.references[slot], ""
	if r.Mode.String() != cmp.Or(t.Mode, "eager") {
		options = `, "mode": "` + r.Mode.String() + `"`
	}
	// A texture's name ends in the hint that it was asked for with.
	if at := strings.LastIndexByte(r.Name, '#'); at > 0 {
		if hint := r.Name[at+1:]; isUsage(hint) {
			if r.Name = r.Name[:at]; hint != t.Hint {
				options += `, "hint": "` + hint + `"`
			}
		}
	}
	name, _ := json.Marshal("//" + r.Name)
	if options == "" {
		return string(name)
	}
	return `{"asset": ` + string(name) + options + "}"
}

func isUsage(text string) bool {
	_, ok := cooked.ParseTextureUsage(text)
	return ok
}

// migrateTo brings data to the version in a schema file, by way of those in its
// lock. The type that it was cooked with may be nil if the lock has it.
func migrateTo(path string, data []byte, own *schema.Type) ([]byte, *schema.Type, error) {
	root, name, err := schemaRoot(path)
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
	f, err := loadSchema(root, name)
	if err != nil {
		return nil, nil, placed(err)
	}
	magic, version := headerWord(data, 0), headerWord(data, 4)
	t := assetOf(f, magic)
	if t == nil {
		return nil, nil, diag.Errorf("", "%s has no type with the magic %q", path, wire.MagicText(magic))
	}
	l, err := loadLock(root, t.File)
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

// schemaRoot returns the folder that a schema's imports start from, and its name
// there. Outside a workspace that is the top of the file system.
func schemaRoot(path string) (root, name string, err error) {
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		if dir, err := os.Getwd(); err == nil {
			if root, err = settings.FindRoot(dir); err == nil {
				return root, strings.TrimPrefix(strings.Replace(rest, ":", "/", 1), "/"), nil
			}
		}
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	if root, err = settings.FindRoot(filepath.Dir(path)); err != nil {
		root = filepath.VolumeName(path) + string(filepath.Separator)
	}
	name, err = filepath.Rel(root, path)
	return root, filepath.ToSlash(name), err
}

// untypedJSON gives an entry that is JSON as it is, and wraps any other.
func untypedJSON(a *model.Asset) ([]byte, error) {
	if text := textfile.Decode(a.Data); utf8.Valid(text) && json.Valid(text) {
		return text, nil
	}
	entry := struct {
		Type   string  `json:"type"`
		Size   int     `json:"size"`
		Text   *string `json:"text,omitempty"`
		Base64 []byte  `json:"base64,omitempty"`
	}{Type: a.Type, Size: len(a.Data)}
	control := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	if utf8.Valid(a.Data) && !bytes.ContainsFunc(a.Data, control) {
		entry.Text = new(string(a.Data))
	} else {
		entry.Base64 = a.Data
	}
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	err := e.Encode(entry)
	return b.Bytes(), err
}
