package texture

import (
	"errors"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

// picture is what a texture is made from: one image, or one for each face of each
// layer, all of a size.
type picture struct {
	width, height int
	layers, faces int  // 0 means 1
	maxLevels     int  // 0 means no cap
	hdr           bool // the images come from half, and not from image
	deep          bool // half also works, and gives more bits of the same values
	opaque        bool // it is known beforehand that alpha is not used
	// boxMips keeps each texel of a mip to the area that it covers, for a picture
	// whose parts must not mix.
	boxMips bool
	// memory is the most bytes that getting one image holds, the result included.
	memory int64

	// image and half return image number layer·faces+face with tightly packed rows,
	// for the caller to keep and change. Each is asked for once, in order, on the
	// goroutine that cooks.
	image func(i int) (codec.Image, error)
	half  func(i int) (codec.HalfImage, error)

	// stream, if set, is used in place of image, and adds the decoding to a graph.
	stream func(g *parallel.Graph) (image.Rows, error)

	// passes, if set, says how many levels from level 0 on the source already holds
	// as the plan wants them. Those come from blocks, and the rest are made.
	passes func(p *plan) int
	blocks func(i, level int) ([]byte, error)
	stored *image.Stored // the source, if it is one DDS or KTX2
}

func (pic *picture) count() int { return max(pic.layers, 1) * max(pic.faces, 1) }

// openPicture reads the header of one of the job's inputs. Errors and warnings,
// now and when the texels are read, are about that input.
func openPicture(job *cook.Job, input int, o options) (*picture, error) {
	if err := job.CheckSource(input); err != nil {
		return nil, err
	}
	file := job.Inputs[input]
	header, err := image.ReadHeader(file)
	if err != nil {
		return nil, about(input, err)
	}
	turn := image.Upright
	if o.ExifRotation == "apply" {
		turn = header.Orientation
	}
	pic := &picture{hdr: header.HDR, deep: header.Deep, opaque: header.Opaque, memory: header.Memory}
	pic.width, pic.height = turn.Size(header.Width, header.Height)
	if turn != image.Upright {
		pic.memory += 4 * int64(pic.width) * int64(pic.height)
		if header.HDR {
			pic.memory += 4 * int64(pic.width) * int64(pic.height)
		}
	}
	warnOfTurn := func() {
		if o.ExifRotation == "warn" && header.Orientation != image.Upright {
			job.Warn(cook.Problem{
				Input: input,
				Text:  fmt.Sprintf("is cooked as stored, and not turned or mirrored as its EXIF orientation (%d) says", header.Orientation),
				Fix:   "glTF ignores that tag and image viewers obey it: save the image without it",
			})
		}
	}
	pic.image = func(int) (codec.Image, error) {
		img, err := header.Decode(file, job.Threads)
		if err != nil {
			return img, about(input, err)
		}
		warnOfTurn()
		return turn.Apply(img, job.Threads), nil
	}
	// A task's error is about input 0, and is too late to be told otherwise.
	if header.Streams() && input == 0 && (header.Orientation == image.Upright || o.ExifRotation == "ignore") {
		pic.stream = func(g *parallel.Graph) (image.Rows, error) { return header.Stream(file, g) }
	}
	pic.half = func(int) (codec.HalfImage, error) {
		img, err := header.DecodeHalf(file, job.Threads)
		if err != nil {
			return img, about(input, err)
		}
		warnOfTurn()
		return turn.ApplyHalf(img, job.Threads), nil
	}
	return pic, about(input, pic.offerBlocks(job, input, header, o))
}

// about says which input a reader's problem concerns.
func about(input int, err error) error {
	if problem, ok := errors.AsType[*cook.Problem](err); ok {
		problem.Input = input
	}
	return err
}

// cookPicture writes one texture.
func cookPicture(job *cook.Job, out io.WriterAt, o options, pic *picture) error {
	p, err := newPlan(o, pic, false)
	switch {
	case err != nil:
		return err
	case p.needsHDR(pic):
		return cookHDR(job, out, o, pic)
	}
	return cookBytes(job, out, o, pic)
}

// estimatePicture returns the most bytes that cookPicture holds.
func estimatePicture(o options, pic *picture, threads int) int64 {
	p, err := newPlan(o, pic, false)
	switch {
	case err != nil:
		return leastMemory
	case p.needsHDR(pic):
		return estimateHDR(o, pic, threads)
	}
	return estimateBytes(o, pic, threads)
}
