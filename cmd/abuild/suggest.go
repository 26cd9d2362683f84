package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/complete"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/rules"
)

// otherPlatformNames are what engines and compilers call the stock platforms.
var otherPlatformNames = map[string]string{
	"darwin": "macos", "html5": "web", "iphone": "ios", "osx": "macos", "pc": "windows", "wasm": "web", "webgl": "web",
	"win": "windows", "win32": "windows", "win64": "windows",
}

// noPlatform is the error for a name that is no label, and no stock platform's.
func (w *workspace) noPlatform(name string) *diag.Message {
	stock := rules.Platforms()
	m := diag.Errorf("", "no stock platform %q", name)
	m.Notes = []string{"there are " + strings.Join(stock, ", ")}
	names, labels := slices.Clone(stock), map[string]string{}
	for _, l := range w.ownPlatforms() {
		names, labels[l.Name] = append(names, l.Name), cmp.Or(labels[l.Name], l.String())
	}
	near := cmp.Or(otherPlatformNames[strings.ToLower(name)], diag.Nearest(name, names))
	if near != "" && !slices.Contains(stock, near) {
		return m.WithFix("did you mean %s? One of your own is named by its label", labels[near])
	} else if near != "" {
		return m.WithFix("did you mean %s?", near)
	}
	m.Notes = append(m.Notes, "name one of your own by its label, as in //platforms:"+cmp.Or(name, "NAME"))
	return m
}

func (w *workspace) ownPlatforms() (labels []label.Label) {
	_ = graph.Browse(context.Background(), graph.Options{Root: w.root, Builtins: rules.Files}, func(b graph.Browser) error {
		for _, found := range (complete.Workspace{Browser: b}).Platforms("") {
			if l, err := label.Parse(found.Text, ""); err == nil {
				labels = append(labels, l)
			}
		}
		return nil
	})
	return labels
}

// suggestFiles advises on each error that is about a file which was named on the command
// line and does not exist.
func suggestFiles(messages diag.List, args []string) {
	for _, m := range messages {
		if _, err := os.Lstat(m.File); m.Fix == "" && slices.Contains(args, m.File) && errors.Is(err, fs.ErrNotExist) {
			if near := nearestFile(filepath.Clean(textfile.Slashed(m.File))); near != "" {
				m.Fix = "did you mean " + near + "?"
			}
		}
	}
}

// nearestFile corrects each part of a path of this machine, or returns "".
func nearestFile(name string) string {
	if _, err := os.Lstat(name); err == nil {
		return name
	} else if name == filepath.Dir(name) {
		return ""
	}
	folder := nearestFile(filepath.Dir(name))
	entries, _ := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	if near := diag.Nearest(filepath.Base(name), names); near != "" {
		return filepath.Join(folder, near)
	}
	return ""
}
