package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild"
	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/sandbox"
)

// flags are those that every verb takes. The settings files can set all but dir.
type flags struct {
	dir       string
	json      bool
	jobs      int
	keepGoing bool
	platforms []string
	config    string
	cacheDir  string
	cacheSize sizeFlag
	memory    sizeFlag
	timeout   timeFlag
	sandbox   sandboxFlag
	trace     string
	remote    remoteFlags
}

func (f *flags) define(set *pflag.FlagSet) {
	set.StringVarP(&f.dir, "directory", "C", "", "run in `DIR`")
	set.BoolVar(&f.json, "json", false, "print the result as JSON")
	set.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` jobs at once (default: one to a core)")
	set.BoolVarP(&f.keepGoing, "keep-going", "k", false, "after an error, build all that still can be")
	set.StringSliceVar(&f.platforms, "platform", nil, "build for `P[,P...]`: stock names or labels (default: this machine's)")
	set.StringVar(&f.config, "config", "", "use the config `NAME` of abuild.toml")
	set.StringVar(&f.cacheDir, "cache-dir", "", "keep the cache in `DIR` (default: $ABUILD_CACHE_DIR, or the user's cache folder)")
	set.Var(&f.cacheSize, "cache-size", "evict what was used least recently past this (default 50 GiB)")
	set.Var(&f.memory, "memory", "hold the cooks that run at once to this (default: half of the machine's)")
	set.Var(&f.timeout, "timeout", "stop an action that runs for longer (default 1h)")
	set.StringVar(&f.trace, "trace", "", "write a timeline of the build to `FILE`, for Perfetto")
	set.Var(&f.sandbox, "sandbox", "what commands can see")
	f.remote.define(set)
}

type sizeFlag int64

func (*sizeFlag) Type() string     { return "SIZE" }
func (s *sizeFlag) String() string { return fmt.Sprint(int64(*s)) }

func (s *sizeFlag) Set(text string) error {
	size, err := units.ParseSize(text)
	*s = sizeFlag(max(size, 1))
	return err
}

type timeFlag time.Duration

func (*timeFlag) Type() string     { return "TIME" }
func (t *timeFlag) String() string { return fmt.Sprint(int64(*t)) }

func (t *timeFlag) Set(text string) error {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if *t = timeFlag(d); err != nil || d <= 0 {
		return fmt.Errorf(`%q is not a time such as "90s" or "2h"`, text)
	}
	return nil
}

type sandboxFlag sandbox.Mode

var sandboxModes = map[string]sandbox.Mode{"default": sandbox.Default, "strict": sandbox.Strict, "off": sandbox.Off}

func (*sandboxFlag) Type() string   { return "default|strict|off" }
func (*sandboxFlag) String() string { return "" }

func (s *sandboxFlag) Set(text string) error {
	mode, ok := sandboxModes[text]
	if *s = sandboxFlag(mode); !ok {
		return diag.Errorf("", "want default, strict or off").Suggest(text, slices.Collect(maps.Keys(sandboxModes)))
	}
	return nil
}

// workspace is the one that abuild was started in.
type workspace struct {
	root     string
	folder   string // where in it the user is, with slashes
	settings *settings.Settings
	applied  map[string]settings.Value // the flags whose values came from there
}

// openWorkspace finds the workspace, and gives its settings to the flags that the
// command line left unset.
func (a *app) openWorkspace(verb *cobra.Command) (*workspace, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &workspace{applied: map[string]settings.Value{}}
	if w.root, err = settings.FindRoot(dir); err != nil {
		return nil, err
	}
	if relative, _ := filepath.Rel(w.root, dir); relative != "." {
		w.folder = filepath.ToSlash(relative)
	}
	return w, w.readSettings(verb)
}

func (w *workspace) readSettings(verb *cobra.Command) (err error) {
	set := verb.Root().PersistentFlags()
	var names []string
	set.VisitAll(func(f *pflag.Flag) {
		if f.Name != "directory" {
			names = append(names, f.Name)
		}
	})
	if w.settings, err = settings.Read(w.root, names); err != nil {
		return err
	}
	if wanted := w.settings.Version; wanted.Text != "" && strings.TrimPrefix(wanted.Text, "v") != version {
		return wanted.Errorf("this workspace is built with abuild %s, and this is %s", wanted.Text, version).
			WithFix("install that version, or change this line for the whole team")
	}
	return w.apply(set, names)
}

func (w *workspace) apply(set *pflag.FlagSet, names []string) error {
	for _, name := range names {
		value, ok := w.settings.Flags[name]
		if !ok || set.Changed(name) || name == "cache-dir" && os.Getenv(cacheVariable) != "" {
			continue
		}
		text := value.Text
		switch name {
		case "cache-dir", "trace":
			text = w.hostPath(text)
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
		w.applied[name] = value
	}
	return nil
}

// blame puts an error in a flag's value at the setting that gave it, or else at the call.
func (w *workspace) blame(flag string, m *diag.Message) error {
	value, ok := w.applied[flag]
	if !ok {
		return wrongCall{m}
	}
	m.File, m.Line = value.File, value.Line
	return m
}

// hostPath reads a path of a settings file.
func (w *workspace) hostPath(text string) string {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return stamp.Resolve(w.root, text)
}

// shown returns how the user would name a path of the workspace from where they are.
func (w *workspace) shown(name string) string {
	if w.folder == "" {
		return name
	}
	relative, _ := filepath.Rel(filepath.FromSlash(w.folder), filepath.FromSlash(name))
	return filepath.ToSlash(relative)
}

// fromHere shortens the whole path of a file of the workspace, as dragging one onto a
// terminal gives. Any other label is left as it is.
func (w *workspace) fromHere(label string) string {
	if !filepath.IsAbs(label) || strings.HasPrefix(label, "//") {
		return label
	}
	// A link inside the workspace is part of the name, so only the way to the root is resolved.
	root, err := os.Stat(w.root)
	for above := filepath.Dir(label); err == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
		if info, err := os.Stat(above); err == nil && os.SameFile(info, root) {
			name, _ := filepath.Rel(above, label)
			return w.shown(filepath.ToSlash(name))
		}
	}
	return label
}

const cacheVariable = "ABUILD_CACHE_DIR"

// newRunner returns a runner for a workspace, or for the cache alone if root is "".
func (a *app) newRunner(root string) (*actions.Runner, error) {
	if a.jobs < 0 {
		return nil, wrongCall{errors.New("-j needs a number above zero")}
	}
	dir := cmp.Or(a.cacheDir, os.Getenv(cacheVariable))
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, diag.Errorf("", "there is no folder for the cache: %v", err).WithFix("set %s, or give --cache-dir", cacheVariable)
		}
		dir = filepath.Join(user, "abuild")
	}
	dir, err := filepath.Abs(dir)
	return actions.NewRunner(actions.Options{
		Workspace: root, CacheDir: dir, CacheSize: int64(a.cacheSize), Jobs: a.jobs, Memory: int64(a.memory),
		Timeout: time.Duration(a.timeout), Sandbox: sandbox.Mode(a.sandbox), Cookers: cookers(), Remote: a.servers.team,
		Identity: sync.OnceValue(cookerIdentity),
	}), err
}

// engine returns the options for one call of the engine. The caller closes the runner.
func (a *app) engine(w *workspace, observer buildlog.Observer) (graph.Options, error) {
	runner, err := a.newRunner(w.root)
	o := graph.Options{
		Root: w.root, Runner: runner, Packer: packer{}, Builtins: rules.Files, Program: programDigest(),
		Configs: w.settings.Configs(), Importers: w.settings.Importers, Tools: w.settings.Tools,
		KeepGoing: a.keepGoing, Observer: observer,
	}
	o.Limits.Abort = a.abort
	return o, err
}

func (a *app) request(w *workspace, labels []string) (graph.Request, error) {
	r := graph.Request{Package: w.folder, Config: a.config}
	for _, label := range labels {
		r.Labels = append(r.Labels, w.fromHere(label))
	}
	for _, name := range a.platforms {
		name = strings.TrimSpace(name)
		if !label.Is(name) && !slices.Contains(rules.Platforms(), name) {
			return r, w.blame("platform", w.noPlatform(name))
		}
		r.Platforms = append(r.Platforms, name)
	}
	if names := w.settings.ConfigNames(); a.config != "" && !slices.Contains(names, a.config) {
		return r, w.blame("config", diag.Errorf("", "no config %q", a.config).WithFix("add a [config.%s] table to abuild.toml", a.config).Suggest(a.config, names))
	}
	if len(r.Platforms) == 0 {
		r.Platforms = []string{cmp.Or(map[string]string{"darwin": "macos", "windows": "windows"}[runtime.GOOS], "linux")}
	}
	if err := r.Check(); err != nil {
		return r, wrongCall{err}
	}
	return r, nil
}

func cookerIdentity() digest.Digest { return abuild.CookerIdentity() }
