// Package json reads JSON that people write: with comments and trailing commas,
// saved by any editor. Parse gives a tree of Values, each of which knows its place,
// so that whoever interprets one can say where it is wrong. Every error is a
// *cook.Problem.
package json

import (
	"fmt"

	"github.com/abuild/abuild/internal/cook"
)

// The limits of a file.
const (
	maxSize  = 256 << 20
	MaxDepth = 512
)

// Estimate returns the most memory that Read holds for a file of this size, other
// than one of little but commas and digits.
func Estimate(size int64) int64 { return 1<<20 + 60*min(size, maxSize) }

// Read parses the job's first input.
func Read(job *cook.Job) (*Value, error) {
	data, err := ReadText(job)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// ReadText returns the job's first input, unless it is empty or too large for a tree.
func ReadText(job *cook.Job) ([]byte, error) {
	if err := job.CheckSource(0); err != nil {
		return nil, err
	}
	in := job.Inputs[0]
	if in.Size() > maxSize {
		return nil, &cook.Problem{Text: fmt.Sprintf("is larger than the %d MiB that a file of data may be", maxSize>>20), Fix: "split it into several files"}
	}
	return cook.ReadAll(in)
}
