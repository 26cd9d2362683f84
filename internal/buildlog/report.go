// Package buildlog is how a build goes, as the engine tells it: to an [Observer] while it
// runs, and in a [Report] afterwards.
package buildlog

import (
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
)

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

	// The rest is filled only for a watch.
	Sources  []Source // which include the outputs
	Wrote    bool     // an output was replaced
	Attempts []Attempt
	// Plain gives the digests of compressed entries before compression.
	Plain map[digest.Digest]digest.Digest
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

// Put appends the output.
func (o *Output) Put(w *wire.Writer) {
	w.Text(o.Label)
	w.Text(o.Platform)
	w.Text(o.Path)
	w.Int64(o.Size)
	w.Int(o.Assets)
}

// Get reads what Put wrote.
func (o *Output) Get(r *wire.Reader) { *o = Output{r.Text(), r.Text(), r.Text(), r.Int64(), r.Int()} }

// Source is a file or folder that a build rests on, or a path that it found empty.
type Source struct {
	Path  string      // on this machine
	Stamp stamp.Stamp // from before it was read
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
