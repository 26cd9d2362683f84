package raster

import (
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
)

// Coding says what a channel's values stand for, in linear light.
type Coding[V Value] struct {
	Light  []float32 // indexed by a value
	Encode func(light float32) V
}

// CodingOf returns the coding of half floats, or of bytes with or without sRGB.
func CodingOf[V Value](srgb bool) *Coding[V] {
	if c, isByte := any(byteCodings()[srgb]).(*Coding[V]); isByte {
		return c
	}
	return any(halfCoding()).(*Coding[V])
}

// opaque returns an alpha of one.
func opaque[V Value]() V { return CodingOf[V](false).Encode(1) }

var byteCodings = sync.OnceValue(func() map[bool]*Coding[uint8] {
	codings := map[bool]*Coding[uint8]{}
	for _, srgb := range []bool{false, true} {
		widen, narrow := mip.Filter{SRGB: srgb}.Tables()
		c := &Coding[uint8]{Encode: func(light float32) uint8 { return narrow[min(max(int(float32(light*0xffff)+0.5), 0), 0xffff)] }}
		for _, wide := range widen {
			c.Light = append(c.Light, float32(wide)/0xffff)
		}
		codings[srgb] = c
	}
	return codings
})

var halfCoding = sync.OnceValue(func() *Coding[uint16] {
	c := &Coding[uint16]{make([]float32, 1<<16), codec.Half}
	for bits := range c.Light {
		c.Light[bits] = codec.Float(uint16(bits))
	}
	return c
})
