// Package work is what package graph asks of package actions, and gets back: an [Action]
// is inputs by content and a [Command], a [Cook] or an [Inline] function.
package work

import (
	"fmt"
	"time"

	"github.com/abuild/abuild/internal/cook"
)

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
	// Outputs has a blob for each output. That of a folder is read by DecodeTree.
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
}

// Hooks connect one run to its caller.
type Hooks struct {
	// Fetch is called if a command or cook is not in the cache. It returns where
	// each input is on this machine.
	Fetch func() ([]string, error)
	// Started is called when the action has a job slot, and what it returns when
	// the slot is given back. A farm's slots are numbered after this machine's, and an
	// action may have one of each.
	Started func(slot int) (ended func())
	// Ready is called when a command or cook is about to open its inputs, which may
	// be long after they were digested. If it fails, nothing runs.
	Ready func() error
	// Confirm is called after a command or cook has run, well or not. If it fails,
	// an input was not what the action said, and the result is void.
	Confirm func(failed bool) error
	// Idle, if set, is given all that may take long to run: waiting for an equal
	// action or a job slot, and the action itself.
	Idle func(wait func())
	// Locate, if set, says where the inputs would be, and does nothing to put them there.
	// It lets a result from the cache be uploaded.
	Locate func() []string
	// Transfer, if set, is called when the shared cache is asked for the result, or is to
	// be given it. An upload ends after Run has returned.
	Transfer func(upload bool) (ended func())
	// Again has the action's result made or fetched although the local cache has it.
	Again bool
}

// Describe returns an action whose result a build rests on, with Locate and Transfer among the hooks.
type Describe func() (*Action, Hooks, error)

// Change is one difference between two fingerprints.
type Change struct {
	Text    string
	Input   string // the path, if it is about an input
	Options bool   // it is about the options, which the caller can tell more of
}

// Changes are why an action had to run.
type Changes []Change

func (c Changes) String() string {
	switch len(c) {
	case 1:
		return c[0].Text
	case 2:
		return c[0].Text + ", and " + c[1].Text
	}
	return fmt.Sprintf("%s, and %d more changes", c[0].Text, len(c)-1)
}
