package cooked

import (
	"encoding/binary"

	"github.com/abuild/abuild/internal/schema/wire"
)

// BufferOrder returns the byte order of the vertices and indices in a mesh that
// ReadMesh has accepted. To the schema they are bytes, so it does not swap them.
func BufferOrder(mesh []byte) Order {
	if magic, err := wire.Magic(mesh); err == nil && magic != binary.LittleEndian.Uint32(mesh) {
		return Big
	}
	return Little
}
