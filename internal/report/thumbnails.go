package report

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/inventory"
)

// thumbnailBytes bounds all of a report's thumbnails, and with that its page.
const thumbnailBytes = 16 << 20

// thumbnailSide is smaller where there are many textures. It has few steps, since a
// probe is cached for one side.
func thumbnailSide(inv *inventory.Inventory) int {
	textures := map[digest.Digest]bool{}
	for i := range inv.Paks {
		for at := range inv.Paks[i].Assets {
			if a := &inv.Paks[i].Assets[at]; a.Type == "texture" {
				textures[a.Digest] = true
			}
		}
	}
	switch {
	case len(textures) <= 2000:
		return 128
	case len(textures) <= 8000:
		return 64
	}
	return 32
}

// picture is a texture's thumbnail.
type picture struct {
	asset *Asset
	data  []byte
}

// keepThumbnails numbers the different pictures that fit in room bytes, starting with
// those of the largest textures.
func keepThumbnails(pictures []picture, room int) (kept []Thumbnail) {
	slices.SortStableFunc(pictures, func(x, y picture) int { return cmp.Compare(y.asset.Size, x.asset.Size) })
	numbers := map[digest.Digest]int{}
	for _, p := range pictures {
		d := digest.Of(p.data)
		if numbers[d] == 0 && len(p.data) <= room {
			mediaType := "image/jpeg"
			if bytes.HasPrefix(p.data, []byte("\x89PNG")) {
				mediaType = "image/png"
			}
			kept, room = append(kept, Thumbnail{mediaType, p.data}), room-len(p.data)
			numbers[d] = len(kept)
		}
		p.asset.Texture.Thumbnail = numbers[d]
	}
	return kept
}
