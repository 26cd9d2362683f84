// Package gpusize says how much GPU memory a cooked asset takes: a texture's texels,
// in every mip, face and layer, and a mesh's vertices and indices. Each mip and buffer
// starts on 16 bytes, as in the asset. What a driver adds is not known.
package gpusize

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/cooked"
)

// uploadSizeAt is where a header has the size of the temporary section, which in
// these types holds what is uploaded and nothing else.
const uploadSizeAt = 44

// counts reports whether a pak's entries of this type take GPU memory.
func counts(kind string) bool { return kind == "texture" || kind == "mesh" }

// Of returns the GPU size of an entry of this type, from its first 48 bytes before any
// compression. size is its whole size, all of which counts if a studio's rule gave
// one of those types to bytes in a format of its own.
func Of(kind string, head []byte, size int64) int64 {
	if !counts(kind) {
		return 0
	}
	if found, err := cooked.TypeOf(head); err != nil || found != kind {
		return size
	}
	var order binary.ByteOrder = binary.LittleEndian
	if cooked.OrderOf(head) == cooked.Big {
		order = binary.BigEndian
	}
	return min(int64(order.Uint32(head[uploadSizeAt:])), size)
}
