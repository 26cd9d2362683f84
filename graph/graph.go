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
// game ahead of their pak.
package graph

import (
	"context"
	"io"
	"io/fs"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/starlark"
)

// Options describe a workspace and what builds it.
type Options struct {
	Root     string // the workspace's folder, absolute
	Runner   *actions.Runner
	Packer   Packer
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
	Observer  Observer
	// Watching asks for the last fields of a report.
	Watching bool
	// Earlier is what surveys and previews ran for this build, which reports it as its own.
	Earlier []Attempt
	// Reuse is what has run since the last save. Its failures, and its results that no
	// cache keeps, stand in for running those actions again.
	Reuse []Attempt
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

// Observer follows a build. It is called from many goroutines.
type Observer interface {
	// Expect says that one more action is to be looked at, and Settled that one has been.
	Expect()
	Settled()
	// Started says that an action is running in a job slot.
	Started(step Step, slot int) (ended func())
	// Transfer says that the shared cache is asked for a result, or is to be given one.
	Transfer(step Step, upload bool) (ended func())
	// Phase says that a part of the build has begun.
	Phase(name string) (ended func())
	// Say passes on text for the user: what a rule or a command printed, or what the
	// build is waiting for.
	Say(text string)
}

// Step is an action that ran.
type Step struct {
	Label  string `json:"label"`
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	// Subject is the asset or file that it was about.
	Subject string `json:"subject"`
}

// Output is a file that a build has put in the workspace.
type Output struct {
	Label    string `json:"label"`
	Platform string `json:"platform"`
	Path     string `json:"path"` // from the workspace's root, with slashes
	Size     int64  `json:"size"`
	// Assets is how many a pak holds, and -1 for any other file.
	Assets int `json:"-"`
}

// Report is how a build went.
type Report struct {
	Outputs  []Output
	Total    int // actions that the outputs rest on, as far as the build got
	Failed   int
	Ran      []Step
	Fetched  int // results from the shared cache
	Farmed   int // those in Ran that ran on a farm
	Warnings diag.List
	Errors   diag.List
	Shared   []Shared // the costliest first; none if the build failed

	Sources  []Source // which include the outputs
	Wrote    bool     // an output was replaced
	Attempts []Attempt
	// Plain gives the digests of compressed entries before compression.
	Plain map[digest.Digest]digest.Digest
}

// Packer is the format of paks. Its errors have no place.
type Packer interface {
	// Prepare checks the options of ctx.actions.pack and the platform, as JSON, and returns
	// those for Lay. If entries are to be compressed, it also names the cooker that
	// does it and its options: an empty output from that keeps the entry as it is.
	Prepare(options, platform []byte) (prepared []byte, cooker string, cookerOptions []byte, err error)
	// ReadBase reads the index of a pak or a patch.
	ReadBase(name string, pak *io.SectionReader) (Base, error)
	Lay(prepared []byte, entries []Entry, bases []Base) (*Layout, error)
	// GUID returns, as 32 hex digits, that of a name which has none pinned.
	GUID(name string) string
	// Stripper names the cooker that takes paths out of an entry of this type, or is
	// empty if there are none. The cooker has no options.
	Stripper(kind string) string
	// GPUSize returns the GPU memory that an entry takes, given its first bytes before
	// compression. Given none, it returns an upper bound.
	GPUSize(e *Entry, head []byte) int64
	// IsBuiltIn tells the types that any workspace can have from a studio's own.
	IsBuiltIn(kind string) bool
}

// Base is a pak whose assets another leaves out.
type Base interface {
	Has(name string) bool
	// Holds reports whether it has the same bytes, type and references under the name
	// of an entry that is not compressed. It may read more of the pak than its index.
	Holds(ctx context.Context, e *Entry) (bool, error)
	// Bases returns what it calls its own bases, and Calls what it would call one of
	// this name: that very name, unless it has none in it.
	Bases() []string
	Calls(name string) string
	IsPatch() bool
	// Apply returns the pak as it reads with a patch, or nil if that is for another.
	Apply(patch Base) (Base, error)
	// Platform returns the name of the platform that it was built for.
	Platform() string
}

// Entry is one asset of a pak.
type Entry struct {
	Name string
	// Part is what follows the # that Name ends with, if the asset is a part.
	Part string
	// GUID is that of the whole, if a .meta file pins it.
	GUID       string
	Type       string
	Size       int64
	Stored     actions.Blob
	Compressed bool
	References []Reference
}

// Reference is one slot of an entry.
type Reference struct{ Name, Mode string }

// Layout is a file of Size bytes that starts with Head, has the entries listed in
// Stored at their Offsets, and is zero elsewhere.
type Layout struct {
	Head    []byte
	Offsets []int64 // by entry
	Stored  []int   // ascending by offset
	Size    int64
}

// Build brings the request's outputs up to date. It ends early, with ctx's error
// among the report's, if ctx does.
func Build(ctx context.Context, o Options, r Request) *Report {
	s := newSession(ctx, o)
	defer s.close()
	counted := map[memo.ID]bool{}
	for _, a := range o.Earlier {
		if !a.Failed && !counted[a.id] { // What failed is tried again.
			counted[a.id], s.attempts, s.report.Ran = true, append(s.attempts, a), append(s.report.Ran, a.Step)
		}
	}
	return s.finish(s.build(r))
}
