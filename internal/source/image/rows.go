package image

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// Rows is an image that is filled as the tasks of a graph run.
type Rows struct {
	codec.Image
	Bands parallel.Bands
}

// addTask is a graph's Add, for a reader that hands over rows. Only one chain of
// its tasks may fail, so that a file's error does not depend on the threads.
type addTask func(rank int, do func() error, after ...*parallel.Task) *parallel.Task

// A reader's tasks rank ahead of those that use its rows, which have 0 or more.
const (
	rankSerial   = -3 // the chain that bounds how soon the image can be whole
	rankFollower = -2 // a shorter chain behind it
	rankBand     = -1 // work that any number of threads can share
)

// Streams reports whether the image's rows can be used while the rest are decoded.
func (h Header) Streams() bool { return h.format.rows != nil && !h.HDR }

// Stream is Decode for an image that Streams: it adds the work to g, where a fault
// in the file is a task's error.
func (h Header) Stream(file *io.SectionReader, g *parallel.Graph) (Rows, error) {
	rows, err := h.format.rows(marked(file), func(rank int, do func() error, after ...*parallel.Task) *parallel.Task {
		return g.Add(rank, func() error {
			if err := do(); err != nil {
				return h.format.explain(err)
			}
			return nil
		}, after...)
	})
	if err != nil {
		return Rows{}, h.format.explain(err)
	}
	return rows, nil
}

// decodeRows makes a format's decode from its rows.
func decodeRows(read func(*io.SectionReader, addTask) (Rows, error)) func(*io.SectionReader, int) (codec.Image, error) {
	return func(file *io.SectionReader, threads int) (codec.Image, error) {
		var g parallel.Graph
		rows, err := read(file, g.Add)
		if err != nil {
			return codec.Image{}, err
		}
		return rows.Image, g.Run(threads)
	}
}
