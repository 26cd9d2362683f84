package ogg

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/abuild/abuild/internal/source/sound"
)

const (
	continued = 1 << iota // the page starts with the rest of a packet
	firstPage
	lastPage
)

type page struct {
	at, end          int64
	flags            byte
	granule          int64 // -1 if no packet ends here
	serial, sequence uint32
	// lacing has the length of each segment. One under 255 ends a packet.
	lacing, body []byte
}

func readPage(w *sound.Window, at int64) (page, error) {
	const header = 27
	b := w.Bytes(at, header+255)
	if n := min(len(b), 5); string(b[:n]) != "OggS\x00"[:n] {
		return page{}, damaged("byte %d does not start a page", at)
	}
	if len(b) < header || len(b) < header+int(b[26]) {
		return page{}, sound.CutShort("it ends inside the page at byte %d", at)
	}
	le := binary.LittleEndian
	p := page{at: at, flags: b[5], granule: int64(le.Uint64(b[6:])), serial: le.Uint32(b[14:]), sequence: le.Uint32(b[18:])}
	p.lacing = b[header : header+int(b[26])]
	size := header + len(p.lacing)
	for _, n := range p.lacing {
		size += int(n)
	}
	if b = w.Bytes(at, size); len(b) < size {
		return page{}, sound.CutShort("it ends inside the page at byte %d", at)
	}
	if checksum(b) != le.Uint32(b[22:]) {
		return page{}, damaged("the page at byte %d fails its checksum", at)
	}
	p.end, p.body = at+int64(size), b[header+len(p.lacing):]
	return p, nil
}

// checksum is IEEE's CRC with every bit order reversed and no inversions, over a
// page whose own checksum counts as zero.
func checksum(page []byte) uint32 {
	mirrored := make([]byte, len(page))
	for i, b := range page {
		mirrored[i] = bits.Reverse8(b)
	}
	clear(mirrored[22:26])
	return bits.Reverse32(^crc32.Update(^uint32(0), crc32.IEEETable, mirrored))
}
