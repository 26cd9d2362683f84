//go:build !amd64

package mip

func loadBytes(dst []texel, src []byte, color, alpha *[256]float32, opacity bool, _ int) {
	loadBytesGo(dst, src, color, alpha, opacity)
}

func loadWide(dst []texel, src []uint16, opacity bool, _ int) {
	loadWideGo(dst, src, opacity)
}

func filterDown(dst *line, ring *[mostTaps]line, taps []tap, bounding, n int) {
	filterDownGo(dst, ring, taps, bounding, n)
}

func filterAcross(dst, src *[together]line, taps []tap, count, bounding, left int) {
	filterAcrossGo(dst, src, taps, count, bounding, left)
}

func storeWide(dst *[4 * lineTexels]uint16, src *line, n int, opacity bool) {
	storeWideGo(dst, src, n, opacity)
}

func storeNormals(dst []byte, src []uint16) { storeNormalsGo(dst, src) }
