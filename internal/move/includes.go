package move

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/source/glsl"
)

// mendSchema respells a schema's imports. One that cannot be read is for a build to report.
func (p *planner) mendSchema(name string) {
	d, err := p.document(name, false)
	if err != nil {
		return
	}
	imports, _, err := schema.Outline(name, d.saved)
	if err != nil {
		p.Unmended = append(p.Unmended, p.staleMentions(p.mentionsIn(p.before.imported(name), name))...)
	}
	reader := func(w *world, from string) reader {
		return func(text string) (thing, bool) {
			file, err := schema.ImportPath(from, norm.NFC.String(text))
			return thing{file: file}, err == nil && w.isFile(file)
		}
	}
	after := p.moves.apply(name)
	for _, i := range imports {
		text, _ := p.respell(i.Path, reader(p.before, name), reader(p.after, after), p.pathSpellings(i.Path, after, p.after.owner(after)))
		if start := d.offset(i.Pos.Line, i.Pos.Column); text != i.Path {
			d.replace(start, quotedEnd(d.text, start, false), quoted(text))
		}
	}
}

// includeFolders returns where a shader looks for includes, after the including file's folder.
func (w *world) includeFolders(c cooking, src string) (folders []string) {
	for _, folder := range words(w.value(c, src, "include_dirs")) {
		if !strings.HasPrefix(folder, "//") {
			folder = c.pkg + "/" + folder
		}
		folders = append(folders, folder)
	}
	return append(folders, layout.Parent(src))
}

// includes reads as the shader rule does.
func (w *world) includes(file string, folders []string, angled bool) reader {
	roots := slices.Concat([]string{layout.Parent(file)}, folders, []string{""})
	if angled {
		roots = slices.Concat(folders, []string{layout.Parent(file), ""})
	}
	return func(text string) (thing, bool) {
		text = norm.NFC.String(strings.ReplaceAll(text, `\`, "/"))
		for _, root := range roots {
			name := path.Clean(strings.TrimLeft(root+"/"+text, "/"))
			if (root == "" || !strings.HasPrefix(text, "/")) && w.isFile(name) {
				return thing{file: name}, true
			}
		}
		return thing{}, false
	}
}

// mendShader respells the includes in a shader's stages, and in all that those include.
func (p *planner) mendShader(c cooking, src string) {
	is := p.after.imported(p.moves.apply(src))
	if c.target != nil {
		l := p.labelAfter(label.Label{Package: c.pkg, Name: c.target.Name})
		is = cooking{pkg: l.Package, target: p.after.target(l)}
	}
	is.rule = c.rule
	stages := []string{src}
	for _, leaf := range leaves(p.before.value(c, src, "vertex")) {
		if l, ok := leaf.(label.Label); ok && p.before.isFile(l.Path()) {
			stages = append(stages, l.Path())
		}
	}
	for _, stage := range stages {
		before, after := p.before.includeFolders(c, src), p.after.includeFolders(is, p.moves.apply(src))
		before[len(before)-1], after[len(after)-1] = layout.Parent(stage), layout.Parent(p.moves.apply(stage))
		for files, i := []string{stage}, 0; i < len(files); i++ {
			files = append(files, without(p.mendIncludes(files[i], before, after), files)...)
		}
	}
}

// mendIncludes returns the files that one includes.
func (p *planner) mendIncludes(name string, before, after []string) (included []string) {
	d, err := p.document(name, false)
	if err != nil {
		return nil
	}
	lines, _ := glsl.Read(d.saved, 0)
	newName := p.moves.apply(name)
	for i, line := range lines {
		for _, include := range lines[i : i+1].Includes() {
			was := p.before.includes(name, before, include.Angled)
			if t, ok := was(include.Name); ok {
				included = append(included, t.file)
			}
			// These ways do not depend on which shader includes the file.
			text, _ := p.respell(include.Name, was, p.after.includes(newName, after, include.Angled), func(t thing) []string {
				if old, _ := was(include.Name); strings.HasPrefix(include.Name, "/") {
					return []string{"/" + t.file}
				} else if old.file == include.Name && layout.Parent(name) != "" {
					return []string{t.file, "/" + t.file}
				}
				return []string{relative(t.file, layout.Parent(newName)), "/" + t.file}
			})
			start, opening := d.offset(line.Number, 1), map[bool]string{true: "<", false: `"`}[include.Angled]
			if at := strings.Index(d.text[start:], opening+include.Name); text != include.Name && at >= 0 {
				d.replace(start+at+1, start+at+1+len(include.Name), text)
			}
		}
	}
	return included
}
