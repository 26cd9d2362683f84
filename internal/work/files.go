package work

import (
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/wire"
)

// Blob is a file's content, by name.
type Blob struct {
	Digest     digest.Digest
	Size       int64
	Executable bool
}

// Put appends the blob.
func (b *Blob) Put(w *wire.Writer) {
	w.Digest(b.Digest)
	w.Int64(b.Size)
	w.Bool(b.Executable)
}

// Get reads what Put wrote.
func (b *Blob) Get(r *wire.Reader) { *b = Blob{r.Digest(), r.Int64(), r.Bool()} }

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

// Put appends the output.
func (o *Output) Put(w *wire.Writer) {
	w.Text(o.Path)
	w.Bool(o.Dir)
}

// Get reads what Put wrote.
func (o *Output) Get(r *wire.Reader) { *o = Output{r.Text(), r.Bool()} }

// DecodeTree reads the blob of a folder: its files, sorted, with paths relative to it.
func DecodeTree(blob []byte) []Input {
	return wire.Get(wire.NewReader(blob), func(in *Input, r *wire.Reader) {
		in.Path = r.Text()
		in.Get(r)
	})
}

// EncodeTree returns the blob of a folder.
func EncodeTree(files []Input) []byte {
	var w wire.Writer
	wire.Put(&w, files, func(in *Input, w *wire.Writer) {
		w.Text(in.Path)
		in.Put(w)
	})
	return w
}

// Tool is a program outside the workspace.
type Tool struct {
	Found *program.Tool
	// Digest is of all its files and folders. It is the caller's to work out.
	Digest digest.Digest
	// Files are those that went into Digest, by their paths on this machine.
	Files []Input
}

// Named returns the tool under a name on the command's PATH.
func (t Tool) Named(name string) Tool {
	if t.Found.Name != name {
		found := *t.Found
		found.Name, t.Found = name, &found
	}
	return t
}

// Put appends the tool.
func (t *Tool) Put(w *wire.Writer) {
	w.Text(t.Found.Name)
	w.Text(t.Found.Program)
	w.Texts(t.Found.Files)
	w.Texts(t.Found.Dirs)
	w.Digest(t.Digest)
	w.Bytes(EncodeTree(t.Files))
}

// Get reads what Put wrote.
func (t *Tool) Get(r *wire.Reader) {
	*t = Tool{&program.Tool{Name: r.Text(), Program: r.Text(), Files: r.Texts(), Dirs: r.Texts()}, r.Digest(), DecodeTree(r.Bytes())}
}
