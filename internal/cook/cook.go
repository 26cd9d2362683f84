// Package cook defines what a cooker is: a pure function from input bytes and
// options to output bytes. A cooker sees no path, clock or platform name, and
// gives the same bytes for any number of threads. Each one has a package below
// this one.
package cook

import (
	"fmt"
	"io"
	"strings"
)

// Cooker is one built-in cooker.
type Cooker struct {
	// Name is what ctx.actions.cook calls it, such as "texture".
	Name string
	// Kind names its actions in progress lines and JSON, such as "Texture".
	Kind string
	// Prepare checks a rule's options, a JSON object, and returns those that
	// Cook gets. It fills in defaults and what the platform decides, and drops
	// all that cannot change the output: the result is part of the action's
	// key, so platforms that agree here share their cooks. An error is best a
	// *diag.Message with a fix and no place.
	Prepare func(options []byte, platform Platform) ([]byte, error)
	// Estimate returns the most memory in bytes that Cook will hold, reading no
	// more than the inputs' headers. It leaves bad input for Cook to report.
	Estimate func(job *Job) int64
	// Cook writes the outputs. Bad input is reported as a *Problem.
	Cook func(job *Job) error
}

// Platform is what a cooker may know of the platform.
type Platform struct {
	TextureFamily  string `json:"texture_family"`   // "bc", "astc" or "etc2"
	MaxTextureSize int    `json:"max_texture_size"` // texels on a side
	Endian         string `json:"endian"`           // "little" or "big"
}

// Job is one run of a cooker. Its readers and writers are safe for concurrent
// use. Each call on one may cross to another process, so read and write in
// large pieces.
type Job struct {
	Inputs  []*io.SectionReader
	Outputs []io.WriterAt
	Options []byte // as Prepare returned them
	Threads int    // how many the cooker may keep busy, at least 1
	// Warn records a warning, which is cached with the result. Call it from one
	// goroutine, in an order that depends on the inputs alone.
	Warn func(Problem)
}

// Attributes is the Input of an error that lies in the target's own attributes. Its
// Text starts with the name of one and a colon. Any other negative Input is just no file.
const Attributes = -2

// Problem is an error or warning about an input. The engine adds the names.
type Problem struct {
	Input int    // index into Job.Inputs
	Where string // the place inside it, such as "image 2" or "line 3, column 5"; may be empty
	// Text says what is wrong. One about the whole file starts with "is ", as
	// in "is empty", so that it can follow "needs FILE, which".
	Text string
	Fix  string
	// More are further errors that were found with this one, and have none of their own.
	More []Problem
}

// Line is the Where of a place in a text. Both count from 1, and 0 is unknown.
func Line(line, column int) string {
	switch {
	case line == 0:
		return ""
	case column == 0:
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("line %d, column %d", line, column)
}

func (p *Problem) Error() string {
	switch {
	case p.Where != "":
		return p.Where + ": " + p.Text
	case strings.HasPrefix(p.Text, "is "):
		return "the file " + p.Text
	}
	return p.Text
}
