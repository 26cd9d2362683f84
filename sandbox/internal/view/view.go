// Package view decides which of a Unix machine's files a command may read and
// run. Namespaces, Landlock and sandbox-exec enforce the same View.
package view

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// Access is what a command may do with a file. Each includes those before it.
type Access int

// The kinds of Access. Shared libraries need Run, as programs do.
const (
	Hidden Access = iota
	Read
	Run
)

// A Rule gives the access to a path and, but for deeper rules, all below it.
type Rule struct {
	// Path exists, and has no symbolic link in it.
	Path   string
	Access Access
	Folder bool
}

// A Symlink is a link of the machine's that leads to something visible.
type Symlink struct{ Path, Target string }

// A View is a part of the machine. What no rule covers is hidden.
type View struct {
	// Rules are sorted, so a folder's comes before those inside it.
	Rules []Rule
	// Symlinks are those that no rule shows.
	Symlinks []Symlink
	// Links are the programs on PATH.
	Links []stage.Link
	// SharedMemory says that nothing hidden is in the machine's /dev/shm.
	SharedMemory bool
}

// A Spec is what a View is made from.
type Spec struct {
	System          *System
	Strict, Network bool
	Links           []stage.Link
	// Files and Dirs are those of the tools.
	Files, Dirs []string
	// Hide are the workspace and the cache.
	Hide []string
}

// Scripts name these two by path, on every system.
var launchers = []string{"/bin/sh", "/usr/bin/env"}

type builder struct {
	rules    map[string]Rule
	symlinks map[string]string
}

// New makes the View of a Spec.
func New(spec Spec) (*View, error) {
	b := &builder{rules: map[string]Rule{}, symlinks: map[string]string{}}
	hide := RealPaths(spec.Hide...)
	if spec.Strict {
		b.grant(Read, spec.System.loader...)
		for _, dir := range []string{"/bin", "/sbin", "/lib", "/lib64"} {
			resolve(dir, b.symlinks)
		}
	} else {
		b.addSystem(spec.System, spec.Links, hide)
	}
	if spec.Network {
		b.grant(Read, spec.System.network...)
	}
	for _, dir := range RealPaths(spec.Dirs...) {
		if slices.Contains(spec.System.reserved, dir) {
			return nil, fmt.Errorf("%s cannot be in a tool's `dirs`: name the folders in it that the tool reads", dir)
		}
		maps.DeleteFunc(b.rules, func(p string, r Rule) bool { return r.Access == Read && Within(p, dir) })
	}
	b.grant(Run, spec.Dirs...)
	b.grant(Run, spec.Files...)
	for _, launcher := range launchers {
		if needs, err := program.Inspect(launcher); err == nil {
			b.grant(Run, needs.Files...)
		}
	}
	for _, dir := range hide {
		b.rules[dir] = Rule{dir, Hidden, true}
	}
	v := b.view(spec.Links)
	v.SharedMemory = !slices.ContainsFunc(hide, func(dir string) bool { return Within(dir, "/dev/shm") })
	return v, nil
}

// addSystem shows the system's folders and those that the tools were installed
// into, with the programs in their bin folders readable but not runnable.
func (b *builder) addSystem(s *System, links []stage.Link, hide []string) {
	b.grant(Read, s.data...)
	b.grant(Read, s.loader...)
	b.grant(Run, s.code...)
	system := slices.Concat(s.reserved, []string{"/usr/local"}, slices.Collect(maps.Keys(b.rules)))
	homes := RealPaths(append([]string{os.Getenv("HOME")}, s.homes...)...)
	for _, home := range homes {
		// Service accounts have homes such as / and /usr/sbin.
		if !slices.Contains(system, home) {
			b.rules[home] = Rule{home, Hidden, true}
		}
	}
	for _, link := range links {
		for _, named := range Prefixes(link.Program) {
			switch prefix, _ := resolve(named, nil); {
			case slices.Contains(system, prefix) || slices.Contains(homes, prefix) || slices.Contains(hide, prefix):
			case slices.ContainsFunc(hide, func(h string) bool { return Within(prefix, h) }) && !isEnvironment(prefix):
				// Sources that look like an installation are still sources.
			case path.Base(prefix) == ".local":
				b.grant(Run, named+"/lib") // Its share folder is the user's data.
			default:
				b.grant(Run, named)
				b.grant(Read, named+"/bin", named+"/sbin")
			}
		}
	}
}

// Prefixes lists the folders that a program and its interpreters seem to have
// been installed into.
func Prefixes(prog string) []string {
	prefixes := program.Prefixes(prog)
	if resolved, _ := resolve(prog, nil); len(prefixes) == 0 && strings.HasPrefix(resolved, "/opt/") {
		vendor, _, _ := strings.Cut(strings.TrimPrefix(resolved, "/opt/"), "/")
		prefixes = append(prefixes, "/opt/"+vendor)
	}
	interpreters, _ := program.Interpreters(prog) // FindTool reports a bad one.
	for _, in := range interpreters {
		prefixes = append(prefixes, program.Prefixes(in.Path)...)
	}
	return prefixes
}

func isEnvironment(prefix string) bool {
	return len(RealPaths(prefix+"/pyvenv.cfg", prefix+"/conda-meta")) > 0
}

// grant raises the access to those of the paths that exist.
func (b *builder) grant(access Access, paths ...string) {
	for _, p := range paths {
		if resolved, info := resolve(p, b.symlinks); info != nil {
			b.rules[resolved] = Rule{resolved, max(access, b.rules[resolved].Access), info.IsDir()}
		}
	}
}

// view leaves out the rules and links that change nothing.
func (b *builder) view(links []stage.Link) *View {
	v := &View{Links: links}
	for _, p := range slices.Sorted(maps.Keys(b.rules)) {
		if rule := b.rules[p]; p != "/" && rule.Access != v.Access(p) {
			v.Rules = append(v.Rules, rule)
		}
	}
	for _, p := range slices.Sorted(maps.Keys(b.symlinks)) {
		if v.Access(p) == Hidden {
			v.Symlinks = append(v.Symlinks, Symlink{p, b.symlinks[p]})
		}
	}
	return v
}

// Access returns the access to a path that has no symbolic link in it.
func (v *View) Access(p string) Access {
	for _, rule := range slices.Backward(v.Rules) {
		if Within(p, rule.Path) {
			return rule.Access
		}
	}
	return Hidden
}

// Within says whether p is dir, or inside it.
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// RealPaths resolves those of the paths that exist.
func RealPaths(paths ...string) []string {
	var found []string
	for _, p := range paths {
		if resolved, info := resolve(p, nil); info != nil {
			found = append(found, resolved)
		}
	}
	return found
}

const maxSymlinks = 40

// resolve follows the symbolic links in an absolute path, and records each in
// links unless that is nil. The FileInfo is nil if the path leads nowhere.
func resolve(p string, links map[string]string) (string, os.FileInfo) {
	if !path.IsAbs(p) {
		return "", nil
	}
	var info os.FileInfo
	at, followed := "/", 0
	for rest := p; rest != ""; {
		var name string
		var err error
		name, rest, _ = strings.Cut(rest, "/")
		next := path.Join(at, name)
		if info, err = os.Lstat(next); err != nil {
			return "", nil
		}
		if info.Mode()&os.ModeSymlink == 0 {
			at = next
			continue
		}
		target, err := os.Readlink(next)
		if followed++; err != nil || followed > maxSymlinks {
			return "", nil
		}
		if links != nil {
			links[next] = target
		}
		if rest = target + "/" + rest; path.IsAbs(target) {
			at = "/"
		}
	}
	if info == nil {
		return "", nil
	}
	return spell(at, info.IsDir()), info
}
