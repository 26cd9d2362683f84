package reapi

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/abuild/abuild/internal/remote"
)

// maxZstdWindow is the most that zstd's own decoder allows unasked.
const maxZstdWindow = 128 << 20

// The options are constant and valid, so making these cannot fail.
var (
	encoders = sync.Pool{New: func() any {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
		return e
	}}
	decoders = sync.Pool{New: func() any {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecodeAllCapLimit(true))
		return d
	}}
)

func shrink(data []byte) []byte {
	e := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(e)
	return e.EncodeAll(data, nil)
}

// expand allocates the blob's size and no more, whatever the data claims.
func expand(data []byte, blob remote.Digest) ([]byte, error) {
	d := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(d)
	whole, err := d.DecodeAll(data, make([]byte, 0, blob.Size))
	if err != nil || int64(len(whole)) != blob.Size {
		return nil, corrupt("blob %s does not decompress to its %d bytes", blob.Hex(), blob.Size)
	}
	return whole, nil
}
