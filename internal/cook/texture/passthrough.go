package texture

import (
	"io"

	"github.com/abuild/abuild/internal/source/image"
)

// offerBlocks lets a source that is already encoded give its levels as they are.
func (pic *picture) offerBlocks(file *io.SectionReader, header image.Header) error {
	return nil
}
