package inventory

import "github.com/abuild/abuild/internal/diag"

// Needs is what a build would ask of the machine.
type Needs struct {
	Programs []Program
	Sources  []string // sorted paths of the workspace
	// Errors are those that were met on the way, and would fail the build.
	Errors diag.List
}

// Program is one outside the workspace that commands use.
type Program struct {
	Name  string
	Users []string // labels
	// Path is where it is, unless there is a Problem.
	Path    string
	Problem *diag.Message
}
