package main

import (
	"runtime"
	"time"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/codec/astc"
	"github.com/abuild/abuild/internal/codec/bc"
	"github.com/abuild/abuild/internal/codec/bc7"
	"github.com/abuild/abuild/internal/codec/etc"
)

// A format has square blocks.
type format struct {
	name            string
	vk, side, bytes int
	channels        int // how many it holds, from red on
	encode          func([]byte, codec.Image, codec.Quality)

	withAlpha   *format // stands in for it, on both sides, for an image with alpha
	normalsOnly bool
}

var (
	formatBC7   = &format{name: "BC7", vk: 145, side: 4, bytes: 16, channels: 4, encode: bc7.Encode}
	formatASTC4 = &format{name: "ASTC 4x4", vk: 157, side: 4, bytes: 16, channels: 4, encode: encodeASTC(4)}
	formatASTC6 = &format{name: "ASTC 6x6", vk: 165, side: 6, bytes: 16, channels: 4, encode: encodeASTC(6)}
	formatBC1   = &format{name: "BC1", vk: 133, side: 4, bytes: 8, channels: 3, encode: bc.EncodeBC1, withAlpha: formatBC3}
	formatBC3   = &format{name: "BC3", vk: 137, side: 4, bytes: 16, channels: 4, encode: bc.EncodeBC3}
	formatBC4   = &format{name: "BC4", vk: 139, side: 4, bytes: 8, channels: 1, encode: bc.EncodeBC4}
	formatBC5   = &format{name: "BC5", vk: 141, side: 4, bytes: 16, channels: 2, encode: bc.EncodeBC5, normalsOnly: true}
	formatETC2  = &format{name: "ETC2", vk: 147, side: 4, bytes: 8, channels: 3, encode: etc.EncodeRGB, withAlpha: formatETC2A}
	formatETC2A = &format{name: "ETC2 RGBA", vk: 151, side: 4, bytes: 16, channels: 4, encode: etc.EncodeRGBA}
	formatEACRG = &format{name: "EAC RG", vk: 155, side: 4, bytes: 16, channels: 2, encode: etc.EncodeRG11, normalsOnly: true}

	formats = []*format{formatBC7, formatBC1, formatASTC4, formatASTC6, formatETC2, formatBC4, formatBC5, formatEACRG}
)

func encodeASTC(side int) func([]byte, codec.Image, codec.Quality) {
	return func(dst []byte, src codec.Image, q codec.Quality) {
		astc.Encode(dst, src, astc.Options{BlockWidth: side, BlockHeight: side, Quality: q})
	}
}

// of returns the format that a sample is encoded in, or nil if it is left out.
func (f *format) of(s *sample) *format {
	switch {
	case f.normalsOnly && s.class != normals:
		return nil
	case f.withAlpha != nil && s.class == alpha:
		return f.withAlpha
	}
	return f
}

func (f *format) size(s *sample) int {
	return (s.Width + f.side - 1) / f.side * ((s.Height + f.side - 1) / f.side) * f.bytes
}

type encoder struct {
	format *format
	name   string
	peer   bool
	encode func(*format, *sample) (blocks []byte, took time.Duration, err error)
}

func (e encoder) title() string { return e.format.name + " " + e.name }

func encoders(peers string) []encoder {
	var list []encoder
	for _, f := range formats {
		list = append(list, ours(f, "fast", codec.Fast), ours(f, "default", codec.Default), ours(f, "best", codec.Best))
		if peers != "" {
			list = append(list, peersOf(f, peers)...)
		}
	}
	return list
}

// ours takes processor time. Like the peers, it starts with its tables made and its
// output paged in.
func ours(f *format, name string, q codec.Quality) encoder {
	return encoder{f, name, false, func(f *format, s *sample) ([]byte, time.Duration, error) {
		blocks := make([]byte, f.size(s))
		for i := range blocks {
			blocks[i] = 1
		}
		runtime.GC()
		f.encode(blocks, codec.Image{Pix: s.Pix, Width: 1, Height: 1, Stride: s.Stride}, q)
		start := harness.ProcessorTime()
		f.encode(blocks, s.Image, q)
		return blocks, harness.ProcessorTime() - start, nil
	}}
}
