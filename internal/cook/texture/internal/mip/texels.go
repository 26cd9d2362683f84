package mip

import (
	"bytes"
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image"
)

// texel is what is filtered: from 0 to 65535, with color multiplied by alpha where
// that is opacity.
type texel = [4]float32

// source is an image that a pass reads.
type source struct {
	width, height int
	bands         parallel.Bands
	load          func(dst []texel, x, y int)
	flat          func(x, y, n int) bool // reports whether a run's texels are all the same
	release       func(band int)         // if set, is called once a band has been read
}

// sink takes a run of wide texels.
type sink func(x, y int, texels []uint16)

func (f Filter) bytes(img image.Rows) source {
	color, alpha := &f.transfer().float, &linear().float
	at := func(x, y, n int) []byte { return img.Pix[y*img.Stride+4*x:][:4*n] }
	return source{
		width: img.Width, height: img.Height, bands: img.Bands,
		load: func(dst []texel, x, y int) { loadBytes(dst, at(x, y, len(dst)), color, alpha, f.Opacity, img.Stride) },
		flat: func(x, y, n int) bool { return bytes.Equal(at(x, y, n-1), at(x+1, y, n-1)) },
	}
}

func (f Filter) toBytes(img codec.Image) sink {
	table := &f.transfer().narrow
	return func(x, y int, src []uint16) {
		dst := img.Pix[y*img.Stride+4*x:][:len(src)]
		if isFlat(src) {
			src = src[:4]
		}
		if f.Normal {
			storeNormals(dst, src)
		} else {
			storeColors(dst, src, table)
		}
		for n := len(src); n < len(dst); n *= 2 {
			copy(dst[n:], dst[:n])
		}
	}
}

func storeColors(dst []byte, src []uint16, table *[65536]byte) {
	for len(src) >= 4 && len(dst) >= 4 {
		binary.LittleEndian.PutUint32(dst, uint32(table[src[0]])|uint32(table[src[1]])<<8|uint32(table[src[2]])<<16|narrowAlpha(src[3])<<24)
		dst, src = dst[4:], src[4:]
	}
}

// isFlat reports whether wide texels are all the same. Bytes compare many at a time.
func isFlat(texels []uint16) bool {
	b := unsafe.Slice((*byte)(unsafe.Pointer(&texels[0])), 2*len(texels))
	return bytes.Equal(b[8:], b[:len(b)-8])
}

func narrowAlpha(a uint16) uint32 { return (uint32(a)*255 + 32895) >> 16 }

// wide is a wide image, of which only the bands in use are held.
type wide struct {
	width, height, rows int
	bands               [][]uint16

	mu    sync.Mutex
	spare [][]uint16
}

func newWide(width, height int) *wide {
	rows := min(bandRows(width), height)
	return &wide{width: width, height: height, rows: rows, bands: make([][]uint16, (height+rows-1)/rows)}
}

func (w *wide) at(x, y int) []uint16 { return w.bands[y/w.rows][4*(y%w.rows*w.width+x):] }

// put is a sink. One task fills each band.
func (w *wide) put(x, y int, texels []uint16) {
	if band := &w.bands[y/w.rows]; *band == nil {
		w.mu.Lock()
		if n := len(w.spare); n > 0 {
			*band, w.spare = w.spare[n-1], w.spare[:n-1]
		} else {
			*band = make([]uint16, 4*w.width*w.rows)
		}
		w.mu.Unlock()
	}
	copy(w.at(x, y), texels)
}

func (f Filter) wide(w *wide, bands parallel.Bands) source {
	return source{
		width: w.width, height: w.height, bands: bands,
		load: func(dst []texel, x, y int) { loadWide(dst, w.at(x, y)[:4*len(dst)], f.Opacity, 8*w.width) },
		flat: func(x, y, n int) bool { return isFlat(w.at(x, y)[:4*n]) },
		release: func(band int) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.spare, w.bands[band] = append(w.spare, w.bands[band]), nil
		},
	}
}
