package complete

import (
	"bytes"
	"path"
	"strings"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/textfile"
)

// Workspace completes labels for a user in one of its folders.
type Workspace struct {
	graph.Browser
	Here string
}

// Labels completes a label or a pattern, a package at a time, so that the cost follows
// what is typed and not the size of the workspace. If kind is set, only the targets of
// that rule count.
func (w Workspace) Labels(typed, kind string) []Candidate {
	rest, absolute := strings.CutPrefix(typed, "//")
	from := w.Here
	if absolute {
		from = ""
	}
	if folder, name, ok := strings.Cut(rest, ":"); ok {
		pkg := inWorkspace(from, folder)
		if folder == "" {
			pkg, _ = w.Folder(from)
		}
		return w.inPackage(pkg, strings.TrimSuffix(typed, name), name, kind)
	}
	own, _ := w.Folder(from)
	var all []Candidate
	switch {
	case rest == "":
		all = w.targets(own, typed+":", kind)
	case !absolute:
		all = w.targets(own, "", kind)
	}
	if typed == "" || typed == "/" {
		return Matching(typed, append(all, Candidate{Text: "//", About: "from the workspace's root"}))
	}
	above, start := path.Split(rest)
	return Matching(typed, append(all, w.folders(inWorkspace(from, above), strings.TrimSuffix(typed, start), start, kind)...))
}

// inWorkspace joins paths, with "" for the root. One that leaves it names no folder.
func inWorkspace(from, folder string) string {
	if whole := path.Join(from, folder); whole != "." {
		return whole
	}
	return ""
}

// folders gives the packages in a folder whose names have a start, and the folders that
// lead to more. Each candidate begins with prefix.
func (w Workspace) folders(folder, prefix, start, kind string) (all []Candidate) {
	var packages []string
	entries, _ := w.List(folder)
	for _, e := range entries {
		if e.Kind != layout.Folder || e.Hidden() || !strings.HasPrefix(e.Name, start) {
			continue
		}
		below := path.Join(folder, e.Name)
		w.Walk(below, func(folder string, entries []layout.Entry) bool {
			switch {
			case layout.PackageFiles(entries) == nil:
			case folder == below:
				all, packages = append(all, Candidate{Text: prefix + e.Name + ":"}), append(packages, below)
			default:
				all = append(all, Candidate{Text: prefix + e.Name + "/"})
				return false
			}
			return true
		})
	}
	// With no other choice, one Tab goes on to the targets.
	if len(all) == 1 && len(packages) == 1 && start != "" {
		if targets := w.targets(packages[0], all[0].Text, kind); len(targets) > 0 {
			return targets
		}
	}
	if kind == "" && (len(all) > 0 || start != "" || layout.PackageFiles(entries) != nil) {
		all = append(all, Candidate{Text: prefix + "...", About: "every target below"})
	}
	return all
}

func (w Workspace) targets(pkg, prefix, kind string) (all []Candidate) {
	p, err := w.Package(pkg)
	if err != nil {
		return nil
	}
	for _, t := range p.Targets {
		if kind == "" || t.Kind == kind {
			all = append(all, Candidate{prefix + t.Name, t.Kind})
		}
	}
	return all
}

// inPackage completes a name. Files are labels too, but far more than targets and seldom
// meant, so they come only where no target fits.
func (w Workspace) inPackage(pkg, prefix, name, kind string) []Candidate {
	all := Matching(prefix+name, w.targets(pkg, prefix, kind))
	p, err := w.Package(pkg)
	if len(all) > 0 || kind != "" || err != nil || p.File == "" && pkg != "" {
		return all
	}
	for _, t := range p.Targets {
		for _, output := range t.Outputs {
			all = append(all, Candidate{prefix + output, "output of " + t.Name})
		}
	}
	folder, _ := path.Split(name)
	entries, _ := w.List(inWorkspace(pkg, folder))
	for _, e := range entries {
		switch {
		case e.Hidden():
		case e.Kind == layout.File:
			all = append(all, Candidate{Text: prefix + folder + e.Name})
		case strings.HasPrefix(folder+e.Name, name):
			if owner, _ := w.Folder(path.Join(pkg, folder, e.Name)); owner == pkg {
				all = append(all, Candidate{Text: prefix + folder + e.Name + "/"})
			}
		}
	}
	if name != "" && len(p.Targets) > 0 {
		all = append(all, Candidate{prefix + "all", "every target"})
	}
	return Matching(prefix+name, all)
}

// Platforms completes the labels of the workspace's own. They are few, so it looks in
// every package that has the word. Once a package is typed, it looks there in any case.
func (w Workspace) Platforms(typed string) (all []Candidate) {
	const rule = "platform"
	if strings.Contains(typed, ":") {
		return w.Labels(typed, rule)
	}
	if typed != "" && typed[0] != '/' {
		return nil
	}
	w.Walk("", func(folder string, entries []layout.Entry) bool {
		prefix := "//" + folder + ":"
		if names := layout.PackageFiles(entries); names != nil && strings.HasPrefix(prefix, typed) {
			if source, _ := w.Read(path.Join(folder, names[0])); bytes.Contains(textfile.Decode(source), []byte(rule)) {
				all = append(all, w.targets(folder, prefix, rule)...)
			}
		}
		return true
	})
	return all
}

// Query completes the last word of an expression.
func (w Workspace) Query(typed string) []Candidate {
	return Last(typed, "(, ", func(word string) []Candidate {
		return append(Words("deps(", "rdeps(", "somepath(", "kind("), w.Labels(word, "")...)
	})
}
