package graph

import (
	"bytes"
	"encoding/binary"

	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// offsetsScheme changes with the form of a pack's second output, which other machines read.
const offsetsScheme = "offsets 1"

// maxGap is the most that a pak pads an entry by.
const maxGap = 1 << 20

func encodeOffsets(layout *packing.Layout) []byte {
	var w wire.Writer
	w.Int64(layout.Size)
	for _, i := range layout.Stored {
		w.Int(i)
		w.Int64(layout.Offsets[i])
	}
	return w
}

// readOffsets returns the size and the pieces of a pak, given its action's outputs.
func (r *run) readOffsets(outputs []work.Blob, entries []packing.Entry) (size int64, pieces []piece, ok bool) {
	var data bytes.Buffer
	blob := outputs[1]
	if blob.Size > int64(2*len(entries)+1)*binary.MaxVarintLen64 || copyChecked(&data, r.Runner.Cache.BlobPath(blob.Digest), blob.Size, &blob.Digest) != nil {
		return 0, nil, false
	}
	size, ok = decodeOffsets(data.Bytes(), outputs[0].Size, entries, func(i int, offset int64) {
		pieces = append(pieces, piece{offset, storedBlob(&entries[i]), r.makers[i].ID()})
	})
	return size, pieces, ok
}

// decodeOffsets accepts only entries that follow the head and one another closely, since
// the data may be a server's.
func decodeOffsets(data []byte, headSize int64, entries []packing.Entry, each func(i int, offset int64)) (size int64, ok bool) {
	r := wire.NewReader(data)
	size, end := r.Int64(), headSize
	for len(r.Rest()) > 0 {
		i, offset := r.Int(), r.Int64()
		if i < 0 || i >= len(entries) || offset < end || offset-end > maxGap {
			return 0, false
		}
		each(i, offset)
		end = offset + entries[i].Stored.Size
	}
	return size, r.Done() && size == end
}
