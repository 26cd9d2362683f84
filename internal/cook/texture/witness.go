package texture

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cooked"
)

// Witness is an output that is shown what the encoder would be given of level 0, and
// for which nothing is encoded. It sees nothing of a level that passes through from
// the source. Strips are whole block rows of image number layer·faces+face, come from
// many threads, and are valid during the call only.
type Witness struct {
	// Begin may be called again, and what was shown before then does not count.
	Begin  func()
	Bytes  func(image, top int, strip codec.Image)
	Halves func(image, top int, strip codec.HalfImage)
}

// WriteAt drops what it is given.
func (*Witness) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

// BeginTexture makes a Witness a container.
func (w *Witness) BeginTexture(t *cooked.Texture) (levels []io.WriterAt, err error) {
	w.Begin()
	for range t.Mips {
		levels = append(levels, w)
	}
	return levels, nil
}
