// Package process is what a sandbox is asked to run, and how that ended.
package process

import (
	"time"

	"github.com/abuild/abuild/internal/program"
)

// An Input is a file or folder that a command may read.
type Input struct {
	// Path is where the command finds it: relative, with slashes.
	Path string
	// Source is the absolute path of its content, maybe behind symbolic links.
	Source string
}

// A Command is a process and everything that it may use.
type Command struct {
	// Args[0] is a tool's Name or an input's Path.
	Args []string
	// Batch, on Windows, is a script for cmd.exe, which is Args[0]. The rest are its arguments.
	Batch string
	// Env holds NAME=VALUE entries beyond, or in place of, the fixed ones.
	Env    []string
	Inputs []Input
	// Outputs are relative paths, whose parent folders exist and are writable.
	Outputs []string
	// OutputDirs are made empty.
	OutputDirs []string
	Tools      []*program.Tool
	Network    bool
	// Timeout is unlimited if zero.
	Timeout time.Duration
	// MaxOutput caps Result.Output, at 1 MiB if zero.
	MaxOutput int
}

// A Result is how a command ended.
type Result struct {
	// ExitCode is 0 only on success, and 128 plus the number of a fatal signal.
	ExitCode int
	// Signal is the name of that signal, such as SIGSEGV.
	Signal   string
	TimedOut bool
	// Output is stdout and stderr together; past the cap, their start and end.
	Output []byte
	// Advice says what the command seems to need declared. With exit status 0, it
	// means that the command was refused that and went on, as a pipeline does, so
	// that its outputs are not to be trusted.
	Advice []string
	// Complained says that a command with exit status 0 seemed to be refused something.
	// Where there is no workspace to search, that gives no Advice.
	Complained bool
}
