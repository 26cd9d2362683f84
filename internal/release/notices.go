package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`^(?i:(UN)?LICEN[CS]E|COPYING|NOTICE|PATENTS)(-\w+)*(\.txt|\.md)?$`)

// linkedPackage is part of what `go list -json` prints.
type linkedPackage struct {
	ImportPath string
	Module     *linkedModule // nil in Go's own library
}

type linkedModule struct {
	Path, Version, Dir string
	Main               bool
}

// notices returns the licences of Go and of all else that is linked into a target's program.
func (g goTool) notices(ctx context.Context, t target) ([]byte, error) {
	listing, err := g.run(ctx, t, "list", "-deps", "-json=ImportPath,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	own, err := g.ownLicence()
	if err != nil {
		return nil, err
	}
	paths := map[string]string{g.version + "/LICENSE": own}
	for list := json.NewDecoder(bytes.NewReader(listing)); list.More(); {
		var p linkedPackage
		if err := list.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module != nil && !p.Module.Main {
			if err := p.addNotices(paths); err != nil {
				return nil, err
			}
		}
	}
	text := []byte("The abuild program includes the software below. The runtime includes none of it.\n")
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		notice, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), title, bytes.TrimRight(notice, "\r\n"))
	}
	return text, nil
}

// ownLicence also looks above GOROOT, where Homebrew moves it.
func (g goTool) ownLicence() (string, error) {
	for _, dir := range []string{g.root, filepath.Dir(g.root)} {
		if _, err := os.Stat(filepath.Join(dir, "LICENSE")); err == nil {
			return filepath.Join(dir, "LICENSE"), nil
		}
	}
	return "", fmt.Errorf("%s has no LICENSE, which the archives must hold: use the Go project's own build of %s", g.root, g.version)
}

// addNotices looks in each folder from the package's up to its module's, since code that
// a module has taken from elsewhere keeps its licence beside it.
func (p linkedPackage) addNotices(paths map[string]string) error {
	m, found := p.Module, false
	for folder := path.Join("/", strings.TrimPrefix(p.ImportPath, m.Path)); ; folder = path.Dir(folder) {
		entries, err := os.ReadDir(filepath.Join(m.Dir, folder))
		if err != nil {
			return err
		}
		for _, e := range entries {
			if !e.IsDir() && noticeName.MatchString(e.Name()) {
				paths[path.Join(m.Path+"@"+m.Version, folder, e.Name())], found = filepath.Join(m.Dir, folder, e.Name()), true
			}
		}
		if folder == "/" {
			break
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence in %s, so it cannot be shipped: do without it", p.ImportPath, m.Dir)
	}
	return nil
}
