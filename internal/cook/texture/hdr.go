package texture

import (
	"errors"
	"io"

	"github.com/abuild/abuild/internal/cook"
)

// needsHDR reports whether the source or the texture holds floats.
func (p *plan) needsHDR(pic *picture) bool { return pic.hdr }

func cookHDR(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	return errors.New("HDR images are not supported")
}

func estimateHDR(o options, pic *picture, threads int) int64 { return leastMemory + pic.memory }
