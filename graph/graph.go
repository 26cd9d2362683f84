// Package graph runs rules for a platform into an action graph, and builds it.
// It treats asset types and hints as plain strings, and leaves the running of
// actions to package actions.
//
// All work is a node of one memoised graph, which is saved between builds:
//
//	request ─▶ output ─▶ pack ─▶ action ─▶ file, tool
//	   └──────────────────┴────▶ analysis ─▶ package, module, platform ─▶ path ─▶ folder
//
// An analysis also waits for the actions whose outputs its rule reads. nodes.go
// lists the kinds, and each has a file of its own. [Build] is the way in, and
// [Explain], [Query] and [Why] answer questions. A [Survey] gets assets to a running
// game ahead of their pak. What they take and give is plain data, in the packages
// buildlog, packing, answer, inventory and ledger.
package graph

import (
	"context"
	"io/fs"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/starlark"
)

// Options describe a workspace and what builds it.
type Options struct {
	Root     string // the workspace's folder, absolute
	Runner   *actions.Runner
	Packer   packing.Packer
	Builtins fs.FS // the built-in rules and stock platforms
	// Program identifies this build of abuild. No other reads its saved graph.
	Program digest.Digest
	Limits  starlark.Limits

	Configs   map[string][]byte // each a JSON object
	Importers []string          // labels of .star files
	Tools     map[string]string // where programs are on this machine

	// Outside is a folder whose files appear in the workspace's empty OutsideFolder,
	// with no ASSETS file among them heeded. It is for a workspace that is built once.
	Outside string

	KeepGoing bool
	Observer  buildlog.Observer
	// Watching asks for a report's sources, and keeps results for Reuse.
	Watching bool
	// Earlier is what surveys and previews ran for this build, which reports it as its own.
	Earlier []buildlog.Attempt
	// Reuse is what has run since the last save. Its failures, and its results that no
	// cache keeps, stand in for running those actions again.
	Reuse []buildlog.Attempt
	// Pause, if set, is called between small steps of work, and may block.
	Pause func()
}

// OutsideFolder is where Options.Outside appears.
const OutsideFolder = "@disk"

// Request is what to build.
type Request struct {
	Package   string   // the folder that relative labels start from
	Labels    []string // or patterns
	Platforms []string // stock names or labels
	Config    string
}

// Build brings the request's outputs up to date. It ends early, with ctx's error
// among the report's, if ctx does.
func Build(ctx context.Context, o Options, r Request) *buildlog.Report {
	s := newSession(ctx, o)
	defer s.close()
	counted := map[memo.ID]bool{}
	for _, a := range o.Earlier {
		if !a.Failed && !counted[a.ID] { // What failed is tried again.
			counted[a.ID], s.attempts, s.report.Ran = true, append(s.attempts, a), append(s.report.Ran, a.Step)
		}
	}
	return s.finish(s.build(r, nil))
}
