package move

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/data"
	"github.com/abuild/abuild/internal/cook/level"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/source/json"
)

// referrer is a level or a file of data. Its cooker says which of its strings are references.
type referrer struct {
	cooking
	name string
	find func(text []byte) ([]json.Value, error)
	uses []json.Value
	err  error
}

var errNoSchema = errors.New("its schema is not a source file")

func formatOf(name string) string {
	return cmp.Or(map[string]string{".toml": "toml", ".csv": "csv", ".tsv": "csv"}[strings.ToLower(path.Ext(name))], "json")
}

func isReferrer(c cooking, name string) bool {
	return isKind(c.rule, "data") || isKind(c.rule, "level", "prefab") && strings.EqualFold(path.Ext(name), ".json")
}

func (p *planner) readReferrer(c cooking, name string) {
	r := &referrer{cooking: c, name: name}
	p.referrers = append(p.referrers, r)
	var schemas []*schema.File
	for _, leaf := range slices.Concat(leaves(p.before.value(c, name, "schema")), leaves(p.before.value(c, name, "schemas"))) {
		if l, ok := leaf.(label.Label); ok && r.err == nil {
			var file *schema.File
			file, r.err = p.schemaOf(l)
			schemas = append(schemas, file)
		}
	}
	r.find = func(text []byte) ([]json.Value, error) {
		if !isKind(c.rule, "data") {
			return level.References(text, schemas)
		} else if len(schemas) == 0 {
			return nil, errNoSchema
		}
		return data.References(text, formatOf(name), append(words(p.before.value(c, name, "type")), "")[0], schemas[0])
	}
	text, err := p.before.read(name, maxText)
	if r.err = cmp.Or(r.err, err); r.err == nil {
		r.uses, r.err = r.find(text)
	}
	read := p.before.references(name, c.pkg)
	for _, use := range r.uses {
		p.noteUse(use.Text, read, byReference)
	}
}

// noteUse records that a file is named by its path or its GUID.
func (p *planner) noteUse(text string, read reader, how naming) {
	if digits, ok := strings.CutPrefix(text, "guid:"); ok {
		digits, _, _ = strings.Cut(digits, "#")
		guid, _ := meta.ParseGUID(digits)
		p.named["guid:"+guid] = otherwise
	} else if t, ok := read(text); ok {
		p.named[t.file] |= how
	}
}

// schemaOf loads the schema that a label leads to.
func (p *planner) schemaOf(l label.Label) (*schema.File, error) {
	const maxAliases = 100
	var self label.Label
	for range maxAliases {
		t, ok := p.before.resolve(l, self)
		if !ok {
			break
		} else if t.file != "" {
			return p.loadSchema(t.file)
		}
		attrs := p.before.target(t.label).Attrs
		next := append(leaves(cmp.Or(attribute(attrs, "src"), attribute(attrs, "actual"))), sl.None)
		if l, ok = next[0].(label.Label); !ok {
			break
		}
		self = t.label
	}
	return nil, errNoSchema
}

func (p *planner) loadSchema(name string) (*schema.File, error) {
	e, ok := p.schemas[name]
	if !ok {
		e.value, e.err = cooked.StudioSet(func(name string) ([]byte, error) {
			if !p.before.isFile(name) {
				return nil, fs.ErrNotExist
			}
			return p.before.read(name, maxText)
		}).Load(name)
		p.schemas[name] = e
	}
	return e.value, e.err
}

// pkgAfter returns the package that a file will be cooked in.
func (p *planner) pkgAfter(c cooking, name string) string {
	if c.target == nil {
		return p.after.owner(p.moves.apply(name))
	}
	return p.labelAfter(label.Label{Package: c.pkg, Name: c.target.Name}).Package
}

func (p *planner) mendReferrer(r *referrer) error {
	if r.err != nil {
		return p.unreadable(r)
	}
	name, pkg := p.moves.apply(r.name), p.pkgAfter(r.cooking, r.name)
	before, after := p.withStandIns(p.before.references(r.name, r.pkg)), p.after.references(name, pkg)
	var d *document
	var wanted []string
	cell := cursor{}
	for _, use := range r.uses {
		text, ok := p.respell(use.Text, before, after, p.pathSpellings(use.Text, name, pkg))
		if !ok {
			return &diag.Message{File: r.name, Line: int(use.Line), Text: "nothing can be written here for " + use.Text + " after the move", Fix: "choose another name"}
		} else if wanted = append(wanted, text); text == use.Text {
			continue
		}
		var err error
		if d, err = p.document(r.name, formatOf(r.name) == "csv"); err != nil {
			return err
		}
		if start := d.offset(int(use.Line), int(use.Column)); formatOf(r.name) == "csv" {
			cell.edit(d, start, use.Text, text)
		} else {
			end := quotedEnd(d.text, start, d.text[start] == '"')
			d.replace(start, end, requote(d.text[start:end], text))
		}
	}
	if d == nil {
		return nil
	}
	// Reading it again shows that each edit has met its string, and no other.
	text, err := d.bytes()
	if err != nil {
		return err
	}
	uses, _ := r.find(text)
	for i, use := range r.uses {
		if len(uses) != len(wanted) || uses[i].Text != wanted[i] {
			m := &diag.Message{File: r.name, Line: int(use.Line), Text: "cannot write " + wanted[i] + " here"}
			return m.WithFix("give each reference a cell of its own, or choose a name with no separator or quote in it")
		}
	}
	return nil
}

// cursor has, for the start of each cell of a table, how much of it has been edited.
type cursor map[int]int

// edit replaces a reference in a cell, which may hold a list or JSON.
func (c cursor) edit(d *document, start int, old, text string) {
	isQuoted := strings.HasPrefix(d.text[start:], `"`)
	rest, _, _ := strings.Cut(d.text[start:], "\n")
	if isQuoted {
		end := start
		for strings.HasPrefix(d.text[end:], `"`) { // Two quotes in a row stand for one.
			end += 2 + strings.IndexByte(d.text[end+1:]+`"`, '"')
			end = min(end, len(d.text))
		}
		rest = d.text[start:end]
		old, text = strings.ReplaceAll(old, `"`, `""`), strings.ReplaceAll(text, `"`, `""`)
	}
	const bounds = "|;,\n\t \""
	for at := c[start]; at+len(old) <= len(rest); at++ {
		end := at + len(old)
		if rest[at:end] != old || at > 0 && !strings.Contains(bounds, rest[at-1:at]) || end < len(rest) && !strings.Contains(bounds, rest[end:end+1]) {
			continue
		}
		if !isQuoted && at == 0 && strings.ContainsAny(text, ",;|\t\"") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		d.replace(start+at, start+end, text)
		c[start] = end
		return
	}
}

// unreadable lets a file that cannot be cooked be, unless it seems to name what moves.
func (p *planner) unreadable(r *referrer) error {
	stale := p.staleMentions(p.mentionsIn(r.cooking, r.name))
	if stale == nil || errors.Is(r.err, errNoSchema) {
		p.Unmended = append(p.Unmended, stale...)
		return nil
	}
	m := diag.From(r.err)
	m.File = cmp.Or(m.File, r.name)
	if p, ok := errors.AsType[*cook.Problem](r.err); ok {
		m.Fix = p.Fix
	}
	m.Notes = append(m.Notes, "the references in "+r.name+" cannot be mended until this is")
	return diag.List{m}.Located()
}
