package psd

import (
	"errors"

	"github.com/abuild/abuild/internal/codec"
)

// canvas is the result: RGBA in bytes or in half floats, with tightly packed rows.
type canvas[T byte | uint16] struct {
	*Document
	pix     []T
	threads int
	one     T
	store   func(dst []T, r row)
	toAlpha func(float32) T
}

// Decode reads a document that is not HDR into 4×Width×Height bytes.
func (d *Document) Decode(pix []byte, threads int) error {
	return canvas[byte]{d, pix, threads, 255, d.storeBytes, toByte}.draw()
}

// DecodeHalf is Decode for an HDR or deep document. Samples are as stored.
func (d *Document) DecodeHalf(pix []uint16, threads int) error {
	return canvas[uint16]{d, pix, threads, codec.HalfOne, storeHalves, toHalfAlpha}.draw()
}

func (c canvas[T]) row(y int) []T { return c.pix[4*c.Width*y:][:4*c.Width] }

func (c canvas[T]) draw() error {
	if err := c.drawPicture(); err != nil {
		return err
	}
	// Engines take a saved channel as the alpha of a picture that has none. One that
	// is all black was made and never painted.
	saved := c.savedAlpha()
	if saved == 0 || !c.alphaIs(c.one) {
		return nil
	}
	if err := c.drawAlpha(saved); err != nil || !c.alphaIs(0) {
		return err
	}
	for i := 3; i < len(c.pix); i += 4 {
		c.pix[i] = c.one
	}
	return nil
}

func (c canvas[T]) drawPicture() error {
	if c.layerCount > 0 && c.saysPlaceholder {
		return c.drawLayers()
	}
	if err := c.drawMerged(); err != nil || c.layerCount == 0 || !c.blank() {
		return err
	}
	// Other writers leave the merged image blank without saying so. If the file
	// vouches for it, it stands unless the layers can show otherwise.
	err := c.drawLayers()
	if _, ok := errors.AsType[NeedsMerged](err); ok && c.saysMerged {
		return nil
	}
	return err
}

// blank reports whether the canvas is all white, all black or all transparent.
func (c canvas[T]) blank() bool {
	first := [4]T(c.pix)
	if v := first[0]; first[3] != 0 && (v != 0 && v != c.one || v != first[1] || v != first[2]) {
		return false
	}
	for rest := c.pix; len(rest) > 0; rest = rest[4:] {
		if [4]T(rest) != first {
			return false
		}
	}
	return true
}

func (c canvas[T]) alphaIs(alpha T) bool {
	for i := 3; i < len(c.pix); i += 4 {
		if c.pix[i] != alpha {
			return false
		}
	}
	return true
}
