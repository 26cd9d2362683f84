package inflate

// Adler is the checksum of a zlib stream (RFC 1950). Start from AdlerOfNothing.
type Adler uint32

// AdlerOfNothing is the checksum of no bytes.
const AdlerOfNothing Adler = 1

// adlerRun is a multiple of 32 bytes that cannot overflow the sums.
const adlerRun, adlerModulus = 5536, 65521

// Add returns the checksum with p appended.
func (s Adler) Add(p []byte) Adler {
	a, b := uint32(s&0xffff), uint32(s>>16)
	for len(p) > 0 {
		run := p[:min(len(p), adlerRun)]
		sum, weighted := sums(run)
		a, b = (a+sum)%adlerModulus, (b+a*uint32(len(run))+weighted)%adlerModulus
		p = p[len(run):]
	}
	return Adler(b<<16 | a)
}

// sumsGo returns the sum of the bytes, and the sum of its running values.
func sumsGo(p []byte) (sum, weighted uint32) {
	for _, v := range p {
		sum += uint32(v)
		weighted += sum
	}
	return sum, weighted
}
