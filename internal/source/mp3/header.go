package mp3

import "encoding/binary"

// header is the first four bytes of an MPEG audio frame.
type header uint32

// headerOf returns 0 unless b starts a frame of Layer III with a stated bit rate.
func headerOf(b []byte) header {
	if len(b) < 4 {
		return 0
	}
	h := header(binary.BigEndian.Uint32(b))
	if h>>21 != 0x7ff || h.version() == 1 || h>>17&3 != 1 || h>>12&15 == 0 || h>>12&15 == 15 || h>>10&3 == 3 {
		return 0
	}
	return h
}

// version is 3 for MPEG-1, 2 for MPEG-2 and 0 for MPEG-2.5.
func (h header) version() int { return int(h >> 19 & 3) }

// pick returns the first for MPEG-1, and the second for the lower rates.
func (h header) pick(full, low int) int {
	if h.version() == 3 {
		return full
	}
	return low
}

func (h header) sampleRate() int {
	return [...]int{44100, 48000, 32000}[h>>10&3] / [...]int{0: 4, 2: 2, 3: 1}[h.version()]
}

func (h header) channels() int {
	if h>>6&3 == 3 {
		return 1
	}
	return 2
}

// frames is how many frames of sound it decodes to.
func (h header) frames() int { return h.pick(1152, 576) }

func (h header) size() int {
	kilobits := h.pick(
		[...]int{1: 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}[h>>12&15],
		[...]int{1: 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}[h>>12&15])
	return h.frames()*125*kilobits/h.sampleRate() + int(h>>9&1)
}

// sideEnd is where the side information ends in a frame with no checksum.
func (h header) sideEnd() int {
	if h.channels() == 1 {
		return 4 + h.pick(17, 9)
	}
	return 4 + h.pick(32, 17)
}

// info is what an encoder says in a first frame that holds no sound.
type info struct {
	count          int64 // of MPEG frames after this one, or 0
	delay, padding int64
	gapless        bool // whether it states those two
}

// readInfo reads a Xing, Info or VBRI frame, and LAME's addition to it.
func readInfo(h header, frame []byte) (tag info, ok bool) {
	const vbriAt, hasCount = 36, 1
	if len(frame) >= vbriAt+18 && string(frame[vbriAt:vbriAt+4]) == "VBRI" {
		return tag, true
	}
	b := frame[min(h.sideEnd(), len(frame)):]
	if len(b) < 12 || string(b[:4]) != "Xing" && string(b[:4]) != "Info" {
		return tag, false
	}
	flags, at := b[7], 8
	if flags&hasCount != 0 {
		tag.count = int64(binary.BigEndian.Uint32(b[at:]))
	}
	for bit, size := range []int{4, 4, 100, 4} { // the count, the bytes, a table and a quality
		at += size * int(flags>>bit&1)
	}
	if b = b[min(at, len(b)):]; len(b) >= 24 {
		if name := string(b[:4]); name == "LAME" || name == "Lavf" || name == "Lavc" {
			tag.delay, tag.padding, tag.gapless = int64(b[21])<<4|int64(b[22]>>4), int64(b[22]&15)<<8|int64(b[23]), true
		}
	}
	return tag, true
}
