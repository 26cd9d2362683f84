package psd

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/abuild/abuild/internal/parallel"
)

// eachBand calls do with a reader for each channel of the merged image that is
// asked for, at the top of a band of rows.
func (c canvas[T]) eachBand(first, count int, do func(readers []*rowReader, from, to int) error) error {
	band := func(from, to int) (err error) {
		readers := make([]*rowReader, count)
		for i := range readers {
			if readers[i], err = c.merged.open((first+i)*c.Height+from, 64<<10); err != nil {
				return err
			}
		}
		return do(readers, from, to)
	}
	if c.merged.zipped() {
		return band(0, c.Height)
	}
	// More threads would only wait for memory, and each holds its own rows.
	return parallel.TryRows(min(c.threads, 16), c.Height, c.Width, band)
}

// matteEvidence counts the texels that are partly transparent, and those too dark
// for their alpha to have been blended with white.
type matteEvidence struct{ soft, tooDark atomic.Int64 }

// matteSlack is how many 255ths of darkness are put down to rounding.
const matteSlack = 2

// drawMerged takes the white out of a transparent image. Photoshop and GIMP blend
// it in but other writers do not, so the texels have the last word. A channel with
// no name counts as transparency only if none of them says otherwise.
func (c canvas[T]) drawMerged() error {
	if !c.transparent && (c.namedExtras || c.savedAlpha() != c.colors) {
		return c.readMerged(c.colors, nil)
	}
	var matte matteEvidence
	err := c.readMerged(c.colors+1, &matte)
	switch tooDark := matte.tooDark.Load(); {
	case err != nil || tooDark == 0:
		return err
	case !c.transparent:
		return c.readMerged(c.colors, nil)
	case tooDark > matte.soft.Load()/16:
		return c.readMerged(c.colors+1, nil)
	}
	return nil
}

// readMerged reads the colors, and alpha if that many channels include it. It
// removes the matte unless matte is nil.
func (c canvas[T]) readMerged(channels int, matte *matteEvidence) error {
	if bytes, ok := any(c).(canvas[byte]); ok && c.depth == 8 && (c.mode == rgb || c.mode == grey) {
		return readMergedBytes(bytes, channels, matte)
	}
	return c.eachBand(0, channels, func(readers []*rowReader, from, to int) error {
		var s scratch
		r := newRow(c.colors, c.Width)
		fill(r.alpha, 1)
		planes := append(r.color[:c.colors:c.colors], r.alpha)
		for y := from; y < to; y++ {
			for i, reader := range readers {
				if err := reader.nextFloats(planes[i], 0, &s); err != nil {
					return err
				}
			}
			if matte != nil && c.mode != indexed {
				c.removeMatte(r, matte)
			}
			c.store(c.row(y), r)
		}
		return nil
	})
}

func (d *Document) removeMatte(r row, matte *matteEvidence) {
	var soft, tooDark int64
	for x, a := range r.alpha {
		if a >= 1 {
			continue
		}
		darkest := float32(1)
		for i, values := range r.color {
			white := d.white(i)
			if white == 1 {
				darkest = min(darkest, values[x])
			}
			if a > 0 {
				values[x] = white + (values[x]-white)/a
			}
		}
		if a > 0 {
			soft++
		}
		if darkest+a < 1-matteSlack/255.0 {
			tooDark++
		}
	}
	matte.soft.Add(soft)
	matte.tooDark.Add(tooDark)
}

// readMergedBytes is readMerged for the commonest documents, which need no floats.
func readMergedBytes(c canvas[byte], channels int, matte *matteEvidence) error {
	return c.eachBand(0, channels, func(readers []*rowReader, from, to int) (err error) {
		var scratches [4]scratch
		var rows [4][]byte
		rows[c.colors] = make([]byte, c.Width)
		for x := range c.Width {
			rows[c.colors][x] = 255
		}
		for y := from; y < to; y++ {
			for i, reader := range readers {
				if rows[i], err = reader.next(&scratches[i]); err != nil {
					return err
				}
			}
			dst, alpha := c.row(y), rows[c.colors]
			red, green, blue := rows[0][:len(alpha)], rows[1%c.colors][:len(alpha)], rows[2%c.colors][:len(alpha)]
			for x, a := range alpha {
				binary.LittleEndian.PutUint32(dst[4*x:4*x+4], uint32(red[x])|uint32(green[x])<<8|uint32(blue[x])<<16|uint32(a)<<24)
			}
			if matte != nil {
				removeMatteBytes(dst, matte)
			}
		}
		return nil
	})
}

func removeMatteBytes(pix []byte, matte *matteEvidence) {
	var soft, tooDark int64
	for ; len(pix) >= 4; pix = pix[4:] {
		a := uint32(pix[3])
		if a == 255 {
			continue
		}
		if uint32(min(pix[0], pix[1], pix[2]))+a < 255-matteSlack {
			tooDark++
		}
		if a == 0 {
			continue
		}
		soft++
		for i, v := range pix[:3] {
			pix[i] = byte(255 - min((uint32(255-v)*255+(a-1)/2)/a, 255))
		}
	}
	matte.soft.Add(soft)
	matte.tooDark.Add(tooDark)
}

// drawAlpha replaces the canvas's alpha with a channel of the merged image.
func (c canvas[T]) drawAlpha(channel int) error {
	return c.eachBand(channel, 1, func(readers []*rowReader, from, to int) error {
		var s scratch
		alpha := make([]float32, c.Width)
		for y := from; y < to; y++ {
			dst := c.row(y)
			if c.depth == 8 {
				stored, err := readers[0].next(&s)
				if err != nil {
					return err
				}
				for x, a := range stored {
					dst[4*x+3] = T(a)
				}
				continue
			}
			if err := readers[0].nextFloats(alpha, 0, &s); err != nil {
				return err
			}
			for x, a := range alpha {
				dst[4*x+3] = c.toAlpha(a)
			}
		}
		return nil
	})
}
