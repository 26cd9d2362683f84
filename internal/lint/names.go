package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
)

const (
	misnamedFile   = "misnamed-file"
	unportableName = "unportable-name"
)

// names finds, among paths, those that some system cannot hold.
type names map[string]string // by their folded form

// add returns what is wrong with a path, or nil. Of those in one folder, only the first
// is blamed for the folder's name.
func (seen names) add(name string) *diag.Message {
	for end := 0; end < len(name); end++ {
		if end += strings.IndexByte(name[end:]+"/", '/'); end == 0 {
			continue
		}
		part := name[:end]
		folded := filename.Fold(part)
		if _, known := seen["\x00"+part]; known {
			continue
		}
		seen["\x00"+part] = ""
		if why := filename.NotOnWindows(path.Base(part)); why != "" {
			return diag.Errorf("", "Windows cannot hold %s: %s", part, why).WithFix("rename it")
		} else if other, clash := seen[folded]; clash {
			return diag.Errorf("", "%s and %s are one name on Windows and macOS", other, part).WithFix("rename one")
		}
		seen[folded] = part
	}
	return nil
}

// unportableTargets checks the names that become those of files in the folder of outputs.
func (f *file) unportableTargets() {
	if f.workspace == nil || !layout.IsPackageFile(f.name) || f.workspace.packages[layout.Parent(f.name)] == nil {
		return
	}
	targets, outputs := names{}, names{}
	for _, t := range f.workspace.packages[layout.Parent(f.name)].Targets {
		m := targets.add(t.Name)
		for _, output := range t.Outputs {
			m = cmp.Or(m, outputs.add(output))
		}
		if m != nil {
			f.report(build.Position{Line: t.Line}, m, nil)
		}
	}
}

// Notepad and TextEdit add an extension, which Explorer and Finder then hide.
var misnamed = lazy.Regexp(`^(ASSETS|.+\.star|abuild\.local\.toml)\.(txt|rtf)$`)

// CheckNames returns the findings on the names of the workspace's files below a folder.
func (l *Linter) CheckNames(top string) (findings []*Finding) {
	report := func(check, name string, m *diag.Message) {
		if m != nil && !slices.Contains(l.Disabled, check) {
			m.File = name
			findings = append(findings, &Finding{Message: *m, Check: check})
		}
	}
	if top == "." {
		top = ""
	}
	seen := names{}
	for _, name := range below(l.Workspace.files, top) {
		name = path.Join(top, name)
		report(unportableName, name, seen.add(name))
		if found := misnamed().FindStringSubmatch(path.Base(name)); found != nil {
			report(misnamedFile, name, diag.Errorf("", "abuild does not read a file of this name").WithFix("rename it to %s", found[1]))
		}
	}
	return findings
}
