package actions

import (
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/sandbox"
)

// Tool is a program outside the workspace.
type Tool struct {
	Found *sandbox.Tool
	// Digest is of all its files and folders. It is the caller's to work out.
	Digest digest.Digest
	// Files are those that went into Digest, by their paths on this machine.
	Files []Input
}

// FindTool finds a program by its absolute path, or by its name on the user's PATH.
func FindTool(name, program string, dirs []string) (Tool, error) {
	found, err := sandbox.FindTool(name, program, dirs)
	return Tool{Found: found}, err
}

// FindShell finds the tool that runs scripts.
func FindShell() (Tool, error) {
	found, err := sandbox.Shell()
	return Tool{Found: found}, err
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
	w.Bytes(encodeTree(t.Files))
}

// Get reads what Put wrote.
func (t *Tool) Get(r *wire.Reader) {
	*t = Tool{&sandbox.Tool{Name: r.Text(), Program: r.Text(), Files: r.Texts(), Dirs: r.Texts()}, r.Digest(), Tree(r.Bytes())}
}
