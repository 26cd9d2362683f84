// Package ledger is the account of one build: what went in, what ran and what came
// out. [Compare] finds where two builds parted, and a [Manifest] is the account as
// an in-toto statement.
package ledger

import "github.com/abuild/abuild/internal/digest"

// Ledger is all that a build's outputs rest on, whether or not it ran in that build.
type Ledger struct {
	Sources []File // named from the workspace's root
	Tools   []ToolFile
	Outputs []Output
	// Actions come each after those that it needs. Only a trial lists them.
	Actions []Action
}

// File is a name and a content.
type File struct {
	Name   string
	SHA256 [32]byte
	Size   int64
}

// ToolFile is a tool's program, interpreter or library, or a file in one of its
// folders. Its name starts with the tool's, and is the same wherever that is installed.
type ToolFile struct {
	File
	Path string // on this machine
}

// Output is a file under abuild-out.
type Output struct {
	File
	Label, Platform string
}

// Action is one step of a build.
type Action struct {
	// ID is of the action as its rule declared it, and Key of that with its inputs' bytes.
	ID, Key     digest.Digest
	Kind, Label string
	// Rule declared it, for the target at File and Line, or for a File with no target.
	Rule, File string
	Line       int
	Command    bool
	Made       []Made
}

// Made is a file that an action wrote.
type Made struct {
	Name       string
	Digest     digest.Digest
	Executable bool
	Path       string // of its bytes, in the build's cache
}
