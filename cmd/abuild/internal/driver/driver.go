// Package driver sets up the engine as the flags and the workspace's settings ask, for
// the verbs that call it.
package driver

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/servers"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/trace"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/sandbox"
)

// Flags are those that every verb takes, and that the settings files can set.
type Flags struct {
	JSON      bool
	Jobs      int
	KeepGoing bool
	Platforms []string
	Config    string
	CacheDir  string
	CacheSize int64
	Memory    int64
	Timeout   time.Duration
	Sandbox   sandbox.Mode
	Trace     string
	Remote    servers.Flags
}

// Program is what an abuild is made of, besides the engine.
type Program struct {
	Version  string
	Cookers  func() map[string]*cook.Cooker
	Identity func() digest.Digest // of the cookers and the packer
	Packer   packing.Packer
	// Abort ends the process over Starlark code that cannot be stopped.
	Abort func(*diag.Message)
}

// Driver lasts for one run of the command.
type Driver struct {
	Program
	Flags
	// Typed is the set that fills Flags, and knows which the command line gave.
	Typed   *pflag.FlagSet
	Servers servers.Servers
}

// OpenWorkspace finds the workspace, and gives its settings to the flags.
func (d *Driver) OpenWorkspace() (*workspace.Workspace, error) {
	return workspace.Open(d.Typed, d.Version)
}

// Connect has the engine use the servers that the flags name. A verb that does not
// call it, such as verify, has none.
func (d *Driver) Connect(w *workspace.Workspace) error { return d.Servers.Connect(w, &d.Remote) }

// Request returns the one for these labels, and the flags' platforms and config.
func (d *Driver) Request(w *workspace.Workspace, labels []string) (graph.Request, error) {
	return w.Request(labels, d.Platforms, d.Config)
}

// CheckJobs fails for a count that cannot be.
func (d *Driver) CheckJobs() error {
	if d.Jobs < 0 {
		return diag.WrongCall(errors.New("-j needs a number above zero"))
	}
	return nil
}

// NewRunner returns a runner for a workspace, or for the cache alone if root is "".
func (d *Driver) NewRunner(root string) (*actions.Runner, error) {
	if err := d.CheckJobs(); err != nil {
		return nil, err
	}
	dir := cmp.Or(d.CacheDir, os.Getenv(workspace.CacheVariable))
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, diag.Errorf("", "there is no folder for the cache: %v", err).WithFix("set %s, or give --cache-dir", workspace.CacheVariable)
		}
		dir = filepath.Join(user, "abuild")
	}
	dir, err := filepath.Abs(dir)
	return actions.NewRunner(actions.Options{
		Workspace: root, CacheDir: dir, CacheSize: d.CacheSize, Jobs: d.Jobs, Memory: d.Memory,
		Timeout: d.Timeout, Sandbox: d.Sandbox, Cookers: d.Cookers(), Remote: d.Servers.Team,
		Identity: sync.OnceValue(d.Identity),
	}), err
}

// Engine returns the options for one call of the engine. The caller closes the runner.
func (d *Driver) Engine(w *workspace.Workspace, observer buildlog.Observer) (graph.Options, error) {
	runner, err := d.NewRunner(w.Root)
	o := graph.Options{
		Root: w.Root, Runner: runner, Packer: d.Packer, Builtins: rules.Files, Program: programDigest(),
		Configs: w.Settings.Configs(), Importers: w.Settings.Importers, Tools: w.Settings.Tools,
		KeepGoing: d.KeepGoing, Observer: observer,
	}
	o.Limits.Abort = d.Abort
	return o, err
}

// WithEngine makes one call of the engine, with its progress on show, and its timeline
// written to traceFile unless that is empty.
func (d *Driver) WithEngine(w *workspace.Workspace, traceFile string, call func(graph.Options) error) (err error) {
	var o console.Observer
	if traceFile != "" {
		if o.Timeline, err = trace.Create(traceFile); err != nil {
			return diag.Errorf(traceFile, "cannot write the trace: %v", errors.Unwrap(err))
		}
		defer func() { err = cmp.Or(err, o.Timeline.Close()) }()
	}
	o.Display = progress.New(os.Stderr, d.JSON)
	defer o.Close()
	if !d.JSON {
		d.Servers.SayTo(o.Say)
		defer d.Servers.SayTo(nil)
	}
	options, err := d.Engine(w, o)
	if err != nil {
		return err
	}
	defer options.Runner.Close()
	return call(options)
}

// Build makes one call of the engine. Its error is one that kept that from starting.
func (d *Driver) Build(ctx context.Context, w *workspace.Workspace, labels []string, traceFile string, call func(graph.Options, graph.Request) *buildlog.Report) (*buildlog.Report, error) {
	if err := d.Connect(w); err != nil {
		return nil, err
	}
	request, err := d.Request(w, labels)
	if err != nil {
		return nil, err
	}
	var report *buildlog.Report
	err = d.WithEngine(w, traceFile, func(o graph.Options) error {
		report = call(o, request)
		if weakness := o.Runner.Weakness(); weakness != "" {
			report.Warnings = append(report.Warnings, &diag.Message{Text: weakness})
		}
		return nil
	})
	if report == nil {
		return nil, err
	}
	if report.Errors = append(report.Errors, diag.All(err)...); ctx.Err() != nil {
		report.Errors = diag.List{{Text: "interrupted"}}
	}
	return report, nil
}
