package mip

import "github.com/abuild/abuild/internal/codec"

//go:noescape
func loadBytesAVX2(dst []texel, src []byte, color, alpha *[256]float32, opacity bool, stride int)

func loadBytes(dst []texel, src []byte, color, alpha *[256]float32, opacity bool, stride int) {
	if codec.Vector {
		loadBytesAVX2(dst, src, color, alpha, opacity, stride)
	} else {
		loadBytesGo(dst, src, color, alpha, opacity)
	}
}

//go:noescape
func loadWideAVX2(dst []texel, src []uint16, opacity bool, stride int)

func loadWide(dst []texel, src []uint16, opacity bool, stride int) {
	if codec.Vector {
		loadWideAVX2(dst, src, opacity, stride)
	} else {
		loadWideGo(dst, src, opacity)
	}
}

//go:noescape
func filterDownAVX2(dst *line, ring *[mostTaps]line, taps []tap, bounding, n int)

func filterDown(dst *line, ring *[mostTaps]line, taps []tap, bounding, n int) {
	if codec.Vector {
		filterDownAVX2(dst, ring, taps, bounding, n)
	} else {
		filterDownGo(dst, ring, taps, bounding, n)
	}
}

//go:noescape
func filterAcrossAVX2(dst, src *[together]line, taps []tap, count, bounding, left int)

func filterAcross(dst, src *[together]line, taps []tap, count, bounding, left int) {
	if codec.Vector {
		filterAcrossAVX2(dst, src, taps, count, bounding, left)
	} else {
		filterAcrossGo(dst, src, taps, count, bounding, left)
	}
}

//go:noescape
func storeWideAVX2(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool)

func storeWide(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool) {
	if codec.Vector {
		storeWideAVX2(dst, src, n, opacity)
	} else {
		storeWideGo(dst, src, n, opacity)
	}
}

//go:noescape
func storeNormalsAVX2(dst []byte, src []uint16)

func storeNormals(dst []byte, src []uint16) {
	if pairs := len(src) &^ 7; codec.Vector && pairs > 0 {
		storeNormalsAVX2(dst, src[:pairs])
		dst, src = dst[pairs:], src[pairs:]
	}
	storeNormalsGo(dst, src)
}
