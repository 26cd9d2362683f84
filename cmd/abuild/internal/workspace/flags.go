package workspace

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/stamp"
)

// CacheVariable comes after --cache-dir, and before the settings.
const CacheVariable = "ABUILD_CACHE_DIR"

// settable returns the names of the flags that are settings too.
func settable(set *pflag.FlagSet) (names []string) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Name != "directory" {
			names = append(names, f.Name)
		}
	})
	return names
}

// Apply gives the settings to the flags that the command line left unset.
func (w *Workspace) Apply(set *pflag.FlagSet) error {
	for _, name := range settable(set) {
		value, ok := w.Settings.Flags[name]
		if !ok || set.Changed(name) || name == "cache-dir" && os.Getenv(CacheVariable) != "" {
			continue
		}
		text := value.Text
		switch name {
		case "cache-dir", "trace":
			text = stamp.Resolve(w.Root, layout.ExpandHome(text))
		case "platform": // A label there starts from the root, wherever the user is.
			text = strings.ReplaceAll(","+text, ",:", ",//:")[1:]
		}
		flag := set.Lookup(name).Value
		err := flag.Set(text)
		if n, notNumber := strconv.Atoi(text); flag.Type() == "int" && (notNumber != nil || n < 0) {
			err = fmt.Errorf("%q is not a count", text)
		} else if flag.Type() == "bool" && err != nil {
			err = fmt.Errorf("%q is neither true nor false", text)
		}
		if err != nil {
			return value.Errorf("%s: %v", strings.ReplaceAll(name, "-", "_"), err)
		}
		w.Applied[name] = value
	}
	return nil
}

// Blame puts an error in a flag's value at the setting that gave it, or else at the call.
func (w *Workspace) Blame(flag string, m *diag.Message) error {
	value, ok := w.Applied[flag]
	if !ok {
		return diag.WrongCall(m)
	}
	m.File, m.Line = value.File, value.Line
	return m
}

// EachOf gives the values of a flag that may be repeated, each with the folder that its
// paths start from: the team's, one person's, and those typed. An empty one drops all before it.
func (w *Workspace) EachOf(flag string, typed []string, use func(text, dir string) error) error {
	values := slices.Clone(w.Settings.Lists[flag])
	for _, text := range typed {
		values = append(values, settings.Value{Text: text})
	}
	for i, value := range slices.Backward(values) {
		if value.Text == "" {
			values = values[i+1:]
			break
		}
	}
	for _, value := range values {
		if err := use(value.Text, w.startOf(value)); err != nil {
			return wrongValue(flag, value, err)
		}
	}
	return nil
}

// FlagPath returns a flag's path as an absolute one, or "" if it has none.
func (w *Workspace) FlagPath(flag, path string) string {
	if path == "" {
		return ""
	}
	return access.Resolve(w.startOf(w.Applied[flag]), path)
}

func (w *Workspace) startOf(value settings.Value) string {
	if value.File != "" {
		return w.Root
	}
	dir, _ := os.Getwd()
	return dir
}

// Wrong names the flag, or the setting, that gave a value which cannot be used.
func (w *Workspace) Wrong(flag string, err error) error {
	return wrongValue(flag, w.Applied[flag], err)
}

func wrongValue(flag string, value settings.Value, err error) error {
	m := diag.From(err)
	if m.File != "" {
		m.Text = m.File + ": " + m.Text
	}
	if m.File, m.Line = value.File, value.Line; value.File == "" {
		m.Text = "--" + flag + ": " + m.Text
		return diag.WrongCall(m)
	}
	m.Text = strings.ReplaceAll(flag, "-", "_") + ": " + m.Text
	return m
}
