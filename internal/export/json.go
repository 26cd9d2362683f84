package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/model"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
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
		return nil, diag.Errorf("", "--schema goes only with data of a studio's type, and this is of type %s", pakfile.Printable(a.Type))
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
			return nil, fmt.Errorf("%s: %w", pakfile.Printable(a.Name), err)
		}
	}
	t := assetOf(j.schemas[a], magic)
	if t == nil {
		return nil, diag.Errorf("", "%s has no type with the magic %q", pakfile.Printable(a.Name), wire.MagicText(magic)).WithFix("use paks from one build")
	}
	return t, nil
}

// studioData returns the entry's bytes and their type, after any migration.
func (j *jsonExport) studioData(schemaPath string) ([]byte, *schema.Type, error) {
	last := len(j.references) - 1
	t, err := j.typeIn(j.Data, uint32(last))
	name, version := pakfile.Printable(j.references[last].String()), headerWord(j.Data, 4)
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
