package psd

import (
	"errors"
	"fmt"
	"image"
	"slices"
)

// IDs of a layer's channels, beside those of its colors, which count from zero.
const alphaID, maskID = -1, -2

// Kinds of record. Records run from the bottom up, so a group's start comes before
// its layers and the group itself after them.
const (
	openGroup, closedGroup, groupStart = 1, 2, 3
)

type layer struct {
	name            string
	kind            int64
	rect            image.Rectangle
	blend           string
	opacity, fill   float32
	hidden, clipped bool
	mask            *mask
	channels        []channel
	solid           []float32 // the color of a fill that covers the canvas, and has no texels

	// obstacle names what the layer has that we cannot draw.
	obstacle          string
	clipsSeparately   bool
	children, clipees []*layer
	// bounds is the part of the canvas that the layer, or the group, can touch.
	bounds image.Rectangle
}

type channel struct {
	id   int
	size int64
	plane
}

type mask struct {
	rect             image.Rectangle
	outside, density float32
}

func (l *layer) isGroup() bool { return l.kind == openGroup || l.kind == closedGroup }

func (l *layer) channel(id int) *channel {
	if i := slices.IndexFunc(l.channels, func(c channel) bool { return c.id == id }); i >= 0 {
		return &l.channels[i]
	}
	return nil
}

func readRect(c *cursor) image.Rectangle {
	top, left, bottom, right := c.i32(), c.i32(), c.i32(), c.i32()
	const longest, farthest = 300_000, 1 << 29 // Photoshop's limit, and one that keeps sums in range
	if max(top, left, bottom, right) > farthest || min(top, left, bottom, right) < -farthest || max(bottom-top, right-left) > longest {
		*c.err = errors.New("a layer's size is impossible")
	}
	if bottom <= top || right <= left {
		return image.Rectangle{}
	}
	return image.Rect(left, top, right, bottom)
}

// readLayers returns the records, with the place of each channel's rows.
func (d *Document) readLayers() ([]*layer, error) {
	var err error
	c := d.layerInfo
	c.err = &err
	var layers []*layer
	for i := 0; i < d.layerCount && err == nil; i++ {
		layers = append(layers, d.readLayer(&c))
	}
	for _, l := range layers {
		for i := range l.channels {
			ch := &l.channels[i]
			rect := l.rect
			if ch.id == maskID && l.mask != nil {
				rect = l.mask.rect
			} else if ch.id < alphaID {
				rect = image.Rectangle{}
			}
			if body := c.section(ch.size); !rect.Empty() {
				ch.plane = d.planeAt(body, rect.Dx(), rect.Dy())
			}
			if err == nil && ch.end-ch.at < ch.leastSize() {
				err = fmt.Errorf("layer %q is too short for its size", l.name)
			}
		}
	}
	return layers, err
}

func (d *Document) readLayer(c *cursor) *layer {
	l := &layer{rect: readRect(c), fill: 1}
	for n := c.u16(); n > 0 && c.left() > 0; n-- {
		l.channels = append(l.channels, channel{id: int(int16(c.u16())), size: c.length(d.wide)})
	}
	if string(c.bytes(4)) != "8BIM" && *c.err == nil {
		*c.err = errors.New("a layer's record has no signature")
	}
	const hiddenBit = 2
	l.blend, l.opacity, l.clipped, l.hidden = string(c.bytes(4)), float32(c.u8())/255, c.u8() != 0, c.u8()&hiddenBit != 0
	c.skip(1)
	extra := c.section(c.u32())
	l.readMask(extra.section(extra.u32()))
	ranges := extra.section(extra.u32())
	for limits := range slices.Chunk(ranges.rest(1024), 4) {
		if string(limits) != "\x00\x00\xff\xff" {
			l.obstacle = "Blend If"
		}
	}
	nameSize := extra.u8()
	l.name = string(extra.bytes(nameSize))
	extra.skip(min(int64(3-nameSize%4), extra.left()))
	l.readBlocks(extra, d.wide)
	return l
}

func (l *layer) readMask(c cursor) {
	const disabled, inverted, fromVector, hasParameters = 2, 4, 8, 16
	const density, feather, vectorDensity, vectorFeather = 1, 2, 4, 8
	if c.left() == 0 {
		return
	}
	m := &mask{rect: readRect(&c), outside: float32(c.u8()) / 255, density: 1}
	flags := c.u8()
	switch {
	case l.channel(maskID-1) != nil || flags&fromVector != 0:
		l.obstacle = "a vector mask"
		return
	case flags&disabled != 0:
		return
	case flags&inverted != 0:
		l.obstacle = "an inverted mask"
	case flags&hasParameters != 0:
		parameters := c.u8()
		if parameters&density != 0 {
			m.density = float32(c.u8()) / 255
		}
		if parameters&feather != 0 && c.number(8) != 0 || parameters&(vectorDensity|vectorFeather) != 0 {
			l.obstacle = "a feathered or faded mask"
		}
	}
	if l.channel(maskID) != nil {
		l.mask = m
	}
}
