package workspace

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/complete"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

// Request checks what a build is asked for. With no platform, it is for this machine's.
func (w *Workspace) Request(labels, platforms []string, config string) (graph.Request, error) {
	r := graph.Request{Package: w.Folder, Config: config}
	for _, label := range labels {
		r.Labels = append(r.Labels, w.FromHere(label))
	}
	for _, name := range platforms {
		name = strings.TrimSpace(name)
		if !label.Is(name) && !slices.Contains(rules.Platforms(), name) {
			return r, w.Blame("platform", w.noPlatform(name))
		}
		r.Platforms = append(r.Platforms, name)
	}
	if names := w.Settings.ConfigNames(); config != "" && !slices.Contains(names, config) {
		return r, w.Blame("config", diag.Errorf("", "no config %q", config).WithFix("add a [config.%s] table to abuild.toml", config).Suggest(config, names))
	}
	if len(r.Platforms) == 0 {
		r.Platforms = []string{cmp.Or(map[string]string{"darwin": "macos", "windows": "windows"}[runtime.GOOS], "linux")}
	}
	if err := r.Check(); err != nil {
		return r, diag.WrongCall(err)
	}
	return r, nil
}

// otherPlatformNames are what engines and compilers call the stock platforms.
var otherPlatformNames = map[string]string{
	"darwin": "macos", "html5": "web", "iphone": "ios", "osx": "macos", "pc": "windows", "wasm": "web", "webgl": "web",
	"win": "windows", "win32": "windows", "win64": "windows",
}

// noPlatform is the error for a name that is no label, and no stock platform's.
func (w *Workspace) noPlatform(name string) *diag.Message {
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

func (w *Workspace) ownPlatforms() (labels []label.Label) {
	_ = graph.Browse(context.Background(), w.Browsing(nil), func(b graph.Browser) error {
		for _, found := range (complete.Workspace{Browser: b}).Platforms("") {
			if l, err := label.Parse(found.Text, ""); err == nil {
				labels = append(labels, l)
			}
		}
		return nil
	})
	return labels
}

// Browsing returns what graph.Browse needs to read the workspace. abort is as in starlark.Limits.
func (w *Workspace) Browsing(abort func(*diag.Message)) graph.Options {
	return graph.Options{Root: w.Root, Builtins: rules.Files, Limits: starlark.Limits{Abort: abort}}
}
