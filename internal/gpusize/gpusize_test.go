package gpusize

import (
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestOf(t *testing.T) {
	texture := &cooked.Texture{
		Format: cooked.TextureFormatBc7, Width: 8, Height: 8, ContentWidth: 8, ContentHeight: 8,
		Layers: 1, Faces: 6, BlockWidth: 4, BlockHeight: 4, BlockBytes: 16,
		Mips: []cooked.TextureMip{
			{Width: 8, Height: 8, Texels: cooked.BulkOf(make([]byte, 6*64))},
			{Width: 4, Height: 4, Texels: cooked.BulkOf(make([]byte, 6*16))},
		},
	}
	mesh := cooked.DefaultMesh()
	mesh.Extras, mesh.Vertices, mesh.Indices = `{"stays": "on the CPU"}`, cooked.BulkOf(make([]byte, 96)), cooked.BulkOf(make([]byte, 12))
	for _, c := range []struct {
		kind  string
		asset cooked.Asset
		want  int64
	}{{"texture", texture, 6 * 80}, {"mesh", &mesh, 108}, {"raw", texture, 0}} {
		for _, order := range []cooked.Order{cooked.Little, cooked.Big} {
			data, err := cooked.Marshal(c.asset, order)
			if err != nil {
				t.Fatal(err)
			}
			if got := Of(c.kind, data[:48], int64(len(data))); got != c.want {
				t.Errorf("a %s, big-endian %v: got %d, want %d", c.kind, order, got, c.want)
			}
		}
	}
	if got := Of("texture", []byte("DDS "), 4000); got != 4000 {
		t.Errorf("a studio's own texture: got %d, want all 4000 bytes", got)
	}
}
