// Package psd reads the picture in a Photoshop document, PSD or PSB.
//
// A document is a header, a palette, resources, layers and last the merged image,
// a whole channel at a time. The merged image is Photoshop's own rendering, so it
// is taken whenever it is real. A file saved without Maximize Compatibility has a
// placeholder there, and its layers are composited if they use nothing that only
// Photoshop can draw.
package psd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Color modes.
const (
	bitmap, grey, indexed, rgb, cmyk, multichannel, duotone, lab = 0, 1, 2, 3, 4, 7, 8, 9
)

// unsupported names a valid feature that this reader lacks.
type unsupported string

func (u unsupported) Error() string { return string(u) }
func (unsupported) Unwrap() error   { return errors.ErrUnsupported }

// NeedsMerged says why layers cannot stand in for a missing merged image.
type NeedsMerged string

func (n NeedsMerged) Error() string { return string(n) }

// Document is an open file whose texels are not yet read.
type Document struct {
	Width, Height int

	file            io.ReaderAt
	size            int64
	wide            bool // PSB, in which some lengths take twice the bytes
	channels, depth int
	mode, colors    int // colors counts the channels that the mode needs
	palette         [256][4]byte

	// The channels after the colors are the merged image's transparency, if it has
	// any, and then saved alpha and spot channels in any order.
	transparent bool
	namedExtras bool
	spots       []bool

	saysMerged, saysPlaceholder bool
	layerCount                  int
	layerInfo                   cursor // at the first layer's record
	merged                      plane  // of every channel, one below the other
}

// Open reads all that comes before the texels, but for the layers' records.
func Open(file io.ReaderAt, size int64) (*Document, error) {
	var err error
	c := cursor{file: file, end: size, err: &err}
	c.skip(4)
	version := c.u16()
	c.skip(6)
	d := &Document{file: file, size: size, wide: version == 2}
	d.channels, d.Height, d.Width, d.depth, d.mode = c.u16(), int(c.u32()), int(c.u32()), c.u16(), c.u16()
	if err != nil {
		return nil, err
	}
	if err := d.checkHeader(version); err != nil {
		return nil, err
	}
	d.readPalette(c.section(c.u32()))
	d.readResources(c.section(c.u32()))
	d.findLayers(c.section(c.length(d.wide)))
	d.merged = d.planeAt(c, d.Width, d.Height*d.channels)
	d.transparent = d.transparent && d.channels > d.colors
	return d, err
}

func (d *Document) checkHeader(version int) error {
	d.colors = map[int]int{bitmap: 1, grey: 1, indexed: 1, duotone: 1, rgb: 3, lab: 3, cmyk: 4}[d.mode]
	depths := map[int][]int{bitmap: {1}, indexed: {8}, grey: {8, 16, 32}, rgb: {8, 16, 32}}[d.mode]
	if depths == nil {
		depths = []int{8, 16}
	}
	const mostChannels = 56
	switch {
	case version != 1 && version != 2:
		return fmt.Errorf("its version is %d", version)
	case d.mode == multichannel:
		return unsupported("Multichannel mode")
	case d.colors == 0 || !slices.Contains(depths, d.depth):
		return unsupported(fmt.Sprintf("color mode %d at %d bits", d.mode, d.depth))
	case d.channels < d.colors || d.channels > mostChannels:
		return fmt.Errorf("it has %d channels", d.channels)
	case d.Width < 0 || d.Height < 0:
		return errors.New("its size is negative")
	}
	return nil
}

func (d *Document) readPalette(c cursor) {
	if d.mode != indexed {
		return
	}
	stored := c.bytes(3 * 256)
	for i := range d.palette {
		d.palette[i] = [4]byte{stored[i], stored[256+i], stored[512+i], 255}
	}
}

func (d *Document) readResources(c cursor) {
	const (
		channelNames, oldDisplayInfo, unicodeChannelNames = 1006, 1007, 1045
		transparentIndex, channelIDs, versionInfo         = 1047, 1053, 1057
		displayInfo                                       = 1077
	)
	for c.left() >= 12 {
		c.skip(4)
		id := c.u16()
		name := int64(c.u8() | 1) // padded, so that it and its length are even
		c.skip(min(name, c.left()-4))
		size := c.u32()
		if size > c.left() {
			return // Tools that edit metadata leave wrong lengths, and the picture is whole.
		}
		body := c.section(size)
		c.skip(min(size%2, c.left()))
		switch {
		case id == channelNames && size > 0:
			d.namedExtras = true
			d.transparent = d.transparent || bytes.HasPrefix(body.rest(16), []byte("\x0cTransparency"))
		case id == unicodeChannelNames && size > 0:
			d.namedExtras = true
		case id == channelIDs && size >= 4:
			// Zero is the ID of transparency, in whatever language it is named.
			d.transparent = d.transparent || body.u32() == 0
		case id == oldDisplayInfo && d.spots == nil:
			d.spots = readSpots(body, 14)
		case id == displayInfo && size >= 4:
			body.skip(4)
			d.spots = readSpots(body, 13)
		case id == transparentIndex && size >= 2:
			if i := body.u16(); i < len(d.palette) {
				d.palette[i][3] = 0
			}
		case id == versionInfo && size >= 5:
			body.skip(4)
			d.saysMerged = body.u8() != 0
			d.saysPlaceholder = !d.saysMerged
		}
	}
}

// readSpots tells which of the channels after the colors are inks.
func readSpots(c cursor, recordSize int) (spots []bool) {
	const kindAt, spot = 12, 2
	for record := range slices.Chunk(c.rest(1024), recordSize) {
		spots = append(spots, len(record) > kindAt && record[kindAt] == spot)
	}
	return spots
}

// findLayers looks in both places where layers are kept: those of 16 and 32 bits
// are in a tagged block, so that old readers pass them by.
func (d *Document) findLayers(c cursor) {
	take := func(info cursor) {
		if info.left() < 2 {
			return
		}
		count := int(int16(info.u16()))
		d.transparent = d.transparent || count < 0
		d.layerCount, d.layerInfo = max(count, -count), info
	}
	if c.left() < 4 {
		return
	}
	take(c.section(c.length(d.wide)))
	if c.left() < 4 {
		return
	}
	c.skip(min(c.u32(), c.left())) // the global mask
	for key, body := range c.blocks(d.wide) {
		switch key {
		case "Layr", "Lr16", "Lr32":
			take(body)
		case "Mtrn", "Mt16", "Mt32":
			d.transparent = true
		}
	}
}

// savedAlpha returns the first channel that an artist may have painted as alpha,
// or 0 if there is none.
func (d *Document) savedAlpha() int {
	for i := range d.channels - d.colors {
		if (i > 0 || !d.transparent) && (i >= len(d.spots) || !d.spots[i]) {
			return d.colors + i
		}
	}
	return 0
}

// HDR reports whether the texels are linear floats.
func (d *Document) HDR() bool { return d.depth == 32 }

// Deep reports whether DecodeHalf keeps more of the samples than Decode does.
func (d *Document) Deep() bool { return d.depth == 16 && d.mode != cmyk && d.mode != lab }

// Opaque reports whether the header proves that there is no alpha.
func (d *Document) Opaque() bool {
	return d.layerCount == 0 && !d.transparent && d.savedAlpha() == 0 &&
		(d.mode != indexed || !slices.ContainsFunc(d.palette[:], func(c [4]byte) bool { return c[3] == 0 }))
}

// LeastSize returns a length that no whole file with this header can be under.
func (d *Document) LeastSize() int64 { return d.merged.at + d.merged.leastSize() }

// Overhead returns the most bytes that decoding holds beside its result.
func (d *Document) Overhead() int64 {
	const rowsAndTables, channelsOfLayer, inflater = 32 << 20, 6, 64 << 10
	return rowsAndTables + int64(d.layerCount)*channelsOfLayer*max(mostCompositors*layerPiece, layerPiece+inflater)
}
