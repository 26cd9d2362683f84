// Package actions runs actions and keeps their results. It knows nothing of
// Starlark or of asset types.
//
//   - An [Action] is inputs by content, and a [Command], a [Cook] or an [Inline]
//     function. Its [Fingerprint] is both its key and the means to say why it ran.
//   - A [Runner] answers from the local or the shared cache, or schedules the action into a
//     sandbox, here or on a farm.
//   - [ReadSource] digests a source file.
//   - [Init] makes the program able to be its own worker.
package actions

import (
	"time"

	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/sandbox"
)

// Blob is a file's content, by name.
type Blob struct {
	Digest     digest.Digest
	Size       int64
	Executable bool
}

// Input is a file that an action reads.
type Input struct {
	Path string
	Blob
	// EmptyDir says that it is a folder with nothing in it, and has no blob.
	EmptyDir bool
}

// Output is a file or folder that an action makes.
type Output struct {
	Path string
	Dir  bool
}

// Action is one step of a build. One of Command, Cook and Inline is set, or the
// first two: the cooker then reads the command's outputs, followed by its inputs,
// and what it writes is kept in their place.
type Action struct {
	Inputs  []Input
	Outputs []Output
	Command *Command
	Cook    *Cook
	Inline  *Inline
	// NoCache keeps the result out of the cache.
	NoCache bool
	// NoRemoteCache keeps it from being looked for in the shared cache, or put there.
	NoRemoteCache bool
	// NoRemoteExec keeps it off the farm.
	NoRemoteExec bool
	// Properties, each NAME=VALUE and sorted, choose among the farm's workers.
	Properties []string
	// Timeout replaces the runner's, if it is not zero.
	Timeout time.Duration
}

// Command is a process in a sandbox.
type Command struct {
	// Script, if not empty, is run by the shell, with Args as its arguments.
	Script string
	// Batch says that the shell is cmd.exe.
	Batch   bool
	Args    []string
	Env     []string
	Tools   []Tool // the shell among them, if there is a Script
	Network bool
	// Log, if not empty, is the path of the output that gets what the command prints.
	Log string
	// Tolerated, each STATUS=TEXT, are failures that count as a result if a line of the log
	// starts with the text. The other outputs are then empty.
	Tolerated []string
}

// Cook is a built-in cooker in a worker.
type Cook struct {
	Cooker  string
	Options []byte // as the cooker's Prepare gave them
}

// Inline is abuild's own code, run in this process. It reads no input's bytes.
type Inline struct {
	// Recipe is all that the outputs depend on beside the inputs.
	Recipe []byte
	Make   func() ([][]byte, error)
	// Fits reports whether outputs from the shared cache could be Make's.
	Fits func(outputs []Blob) bool
}

// Result is what an action that succeeded left in the cache.
type Result struct {
	// Outputs has a blob for each output. That of a folder is read by Tree.
	Outputs  []Blob
	Warnings []cook.Problem
	// Took is how long it ran for, now or when it was put in the cache.
	Took time.Duration
	// Ran says that the result is not from the cache, and Printed is then what a
	// command wrote.
	Ran     bool
	Printed string
	// Fetched says that it has just come from the shared cache.
	Fetched bool
	// Farmed says that it ran on a farm.
	Farmed bool

	origin
}

// Put appends the blob.
func (b *Blob) Put(w *wire.Writer) {
	w.Digest(b.Digest)
	w.Int64(b.Size)
	w.Bool(b.Executable)
}

// Get reads what Put wrote.
func (b *Blob) Get(r *wire.Reader) { *b = Blob{r.Digest(), r.Int64(), r.Bool()} }

func (res *Result) encode() []byte {
	var w wire.Writer
	wire.Put(&w, res.Outputs, (*Blob).Put)
	wire.Put(&w, res.Warnings, worker.PutProblem)
	w.Int64(int64(res.Took))
	w.Int(int(res.mode))
	w.Bool(res.trusted)
	w.Digest(res.sharedWith)
	return w
}

func decodeResult(data []byte) *Result {
	r := wire.NewReader(data)
	res := &Result{Outputs: wire.Get(r, (*Blob).Get), Warnings: wire.Get(r, worker.GetProblem)}
	if len(r.Rest()) > 0 { // A command's result may be that of a version which kept no time.
		res.Took = time.Duration(r.Int64())
	}
	if res.mode = sandbox.Off; len(r.Rest()) > 0 { // Or of one that did not say what sandbox was in force.
		res.origin = origin{sandbox.Mode(r.Int()), r.Bool(), r.Digest()}
	}
	return res
}

// Tree reads the blob of a folder: its files, sorted, with paths relative to it.
func Tree(blob []byte) []Input {
	return wire.Get(wire.NewReader(blob), func(in *Input, r *wire.Reader) {
		in.Path = r.Text()
		in.Get(r)
	})
}

func encodeTree(files []Input) []byte {
	var w wire.Writer
	wire.Put(&w, files, func(in *Input, w *wire.Writer) {
		w.Text(in.Path)
		in.Put(w)
	})
	return w
}
