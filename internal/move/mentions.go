package move

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/gltf"
	"github.com/abuild/abuild/internal/source/json"
	"github.com/abuild/abuild/internal/textfile"
)

// What artists' programs wrote is never edited: the next export would undo it. Nor is
// what a studio's rule reads, whose syntax only that rule knows.

const (
	maxModel   = 2 << 30
	maxMention = 260 // bytes of a path
)

// mention is a path in a file that is not ours to edit.
type mention struct {
	cooking
	file, text string
	line       int    // zero in a binary file
	where      string // such as "image 2", where there is no line
	isExported bool   // its reader is exported
	// reader reads it in a world, for the file at a path in a package.
	reader func(w *world, file, pkg string) reader
}

// mentionsIn returns the paths in a file that name something before the move.
func (p *planner) mentionsIn(c cooking, name string) []mention {
	model := mention{cooking: c, file: name, reader: (*world).references}
	extension := strings.ToLower(path.Ext(name))
	if extension == ".gltf" || extension == ".glb" {
		if all, ok := p.gltfMentions(model); ok {
			return all
		}
	}
	text, err := p.before.read(name, maxModel)
	if err != nil {
		p.warn(diag.From(err).WithFix("look for old paths in it yourself"))
	}
	model.isExported = slices.Contains([]string{".blend", ".fbx", ".obj", ".mtl"}, extension)
	switch extension {
	case ".blend":
		text, model.reader = unpacked(text), exported
	case ".fbx":
		model.reader = exported
	case ".obj", ".mtl":
		text, model.reader = textfile.Decode(text), exported
	default:
		text = textfile.Decode(text)
	}
	return p.scan(model, text)
}

// exportedPath drops the // with which Blender starts from the file.
func exportedPath(text string) string {
	return strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "//")
}

// exported reads the path of an image or a library as the model rule does, which tries
// the usual folders since exporters write the paths of their own machines.
func exported(w *world, file, _ string) reader {
	paths := w.paths(file)
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return func(text string) (thing, bool) {
		text = exportedPath(text)
		places := []string{text}
		for _, folder := range []string{"", stem + ".fbm/", "textures/", "Textures/", "../textures/", "../Textures/"} {
			places = append(places, folder+path.Base(text))
		}
		if strings.EqualFold(path.Ext(text), ".mtl") {
			places = []string{text, path.Base(text), stem + ".mtl"}
		}
		for _, place := range places {
			if t, ok := paths(place); ok {
				return t, true
			}
		}
		return thing{}, false
	}
}

// unpacked returns what a .blend file holds, which Blender may have compressed.
func unpacked(data []byte) []byte {
	var r io.Reader
	if z, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		r = z
	} else if !bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")) {
		return data
	} else if z, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1)); err == nil {
		defer z.Close()
		r = z
	} else {
		return data
	}
	data, _ = io.ReadAll(io.LimitReader(r, maxModel)) // A damaged end is for a build to report.
	return data
}

func (p *planner) gltfMentions(model mention) (all []mention, ok bool) {
	f, err := os.Open(p.before.host(model.file))
	if err != nil {
		return nil, false
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	doc, err := gltf.Parse(io.NewSectionReader(f, 0, size))
	if err != nil {
		return nil, false
	}
	uri := model
	uri.reader = func(w *world, file, _ string) reader {
		return func(text string) (thing, bool) {
			spellings, _ := gltf.Spellings("", text)
			for _, spelling := range spellings {
				if t, ok := w.paths(file)(spelling); ok {
					return t, true
				}
			}
			return thing{}, false
		}
	}
	for i := range doc.Buffers {
		if uri.where, uri.text = fmt.Sprint("buffer ", i), doc.Buffers[i].URI; len(uri.text) < 16*maxMention {
			all = append(all, uri)
		}
	}
	for i := range doc.Images {
		if uri.where, uri.text = fmt.Sprint("image ", i), doc.Images[i].URI; doc.Images[i].External() {
			all = append(all, uri)
		}
	}
	for i := range doc.Nodes {
		if extras, err := json.Parse(doc.Nodes[i].Extras); err == nil {
			for _, text := range append(stringsIn(extras.Get("prefab")), stringsIn(extras.Get("components"))...) {
				model.where, model.text = fmt.Sprint("node ", i), text
				all = append(all, model)
			}
		}
	}
	return all, true
}

// stringsIn also looks into those that are JSON, as a custom property of Blender's is.
func stringsIn(v *json.Value) (all []string) {
	if v == nil {
		return nil
	} else if v.Kind == json.String && !strings.HasPrefix(strings.TrimSpace(v.Text), "{") {
		return []string{v.Text}
	} else if v.Kind == json.String {
		inner, _ := json.Parse([]byte(v.Text))
		return stringsIn(inner)
	}
	for i := range v.Items {
		all = append(all, stringsIn(&v.Items[i])...)
	}
	return all
}

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// scan finds paths in a file whose syntax is not known: at each ending that a file of
// the workspace has, the text before it that best names a file.
func (p *planner) scan(model mention, text []byte) (all []mention) {
	read, exact := model.reader(p.before, model.file, model.pkg), p.before.references(model.file, model.pkg)
	isText, seen := bytes.IndexByte(text, 0) < 0, map[string]bool{}
	for dot, line, counted := -1, 1, 0; ; {
		next := bytes.IndexByte(text[dot+1:], '.')
		if next < 0 {
			return all
		}
		dot += 1 + next
		end := dot + 1
		for end < len(text) && end-dot < 16 && isWordByte(text[end]) {
			end++
		}
		if !p.endings[string(text[dot:end])] {
			continue
		}
		first := dot
		for first > 0 && dot-first < maxMention && text[first-1] >= ' ' {
			first--
		}
		m := model
		for pass, read := range []reader{exact, read} {
			for start := first; start < dot && m.text == ""; start++ {
				inName := start > first && (isWordByte(text[start-1]) || strings.IndexByte(`/\.-`, text[start-1]) >= 0)
				// Where only the last name counts, the words before a path would pass for its start.
				word := bytes.IndexAny(text[start:end], ` /\`)
				if inName && (isText || !bytes.HasPrefix(text[start:], []byte("//"))) ||
					pass > 0 && word >= 0 && text[start+word] == ' ' && bytes.ContainsAny(text[start:end], `/\`) {
					continue
				} else if t, ok := read(string(text[start:end])); ok && t.file != m.file && t.part == "" && text[start] != ' ' {
					m.text = string(text[start:end])
				}
			}
		}
		if isText {
			line, counted = line+bytes.Count(text[counted:dot], []byte("\n")), dot
			m.line = line
			if head := text[first:dot]; isComment(model.file, head) {
				continue
			}
		}
		if m.text != "" && !seen[m.text] {
			all, seen[m.text] = append(all, m), true
		}
	}
}

func isComment(file string, line []byte) bool {
	return slices.Contains([]string{".obj", ".mtl"}, strings.ToLower(path.Ext(file))) && bytes.HasPrefix(bytes.TrimSpace(line), []byte("#"))
}

// staleMentions words those that will no longer name what they do.
func (p *planner) staleMentions(all []mention) (stale diag.List) {
	for _, m := range all {
		file, pkg := p.moves.apply(m.file), p.pkgAfter(m.cooking, m.file)
		was, ok := m.reader(p.before, m.file, m.pkg)(m.text)
		want := p.follow(was)
		is, found := m.reader(p.after, file, pkg)(m.text)
		builds := found && is == want
		// The artist's program does not try the usual folders.
		written := exportedPath(m.text)
		if exact, _ := p.before.paths(m.file)(written); !ok || builds && (!m.isExported || exact != was) {
			continue
		} else if exact, _ = p.after.paths(file)(written); builds && exact == want {
			continue
		}
		message := &diag.Message{File: file, Line: m.line, Text: fmt.Sprintf("%s still names %s", cmp.Or(m.where, "the file"), m.text)}
		if builds {
			message.Notes = []string{"a build still finds it in one of the usual folders, and other programs may not"}
		}
		manner := m.text
		if strings.EqualFold(path.Ext(file), ".blend") {
			manner = ""
		}
		stale = append(stale, message.WithFix("change that to %s", p.pathSpellings(manner, file, pkg)(want)[0]+want.part))
	}
	return stale
}
