//go:build !amd64

package inflate

func (d *Decoder) hurry(buf []byte, at int) int { return d.hurryGo(buf, at) }

func sums(p []byte) (sum, weighted uint32) { return sumsGo(p) }
