package wav

import (
	"fmt"

	"github.com/abuild/abuild/internal/cook"
)

// encoding is a format tag.
type encoding uint16

const (
	integer    encoding = 1
	msADPCM    encoding = 2
	float      encoding = 3
	aLaw       encoding = 6
	muLaw      encoding = 7
	imaADPCM   encoding = 0x11
	extensible encoding = 0xfffe
)

var compressed = map[encoding]string{0x31: "GSM", 0x50: "MPEG", 0x55: "MP3"}

// The ends of the GUIDs that start with a format tag: Microsoft's own, and those
// of ambisonic B-format.
const (
	plainGUID     = "\x80\x00\x00\xaa\x00\x38\x9b\x71"
	ambisonicGUID = "\x86\x44\xc8\xc1\xca\x00\x00\x00"
)

func (f *File) readFormat(c chunk) error {
	const plainSize, extensibleSize = 16, 40
	b, err := f.read(c.at, min(c.size, extensibleSize))
	if err != nil {
		return err
	}
	if len(b) < plainSize {
		return damaged(`its "fmt " chunk is too short`)
	}
	f.encoding = encoding(f.order.Uint16(b))
	f.Channels, f.SampleRate = int(f.order.Uint16(b[2:])), int(f.order.Uint32(b[4:]))
	frame, bits := int(f.order.Uint16(b[12:])), int(f.order.Uint16(b[14:]))
	if f.encoding == extensible {
		if len(b) < extensibleSize {
			return damaged(`its "fmt " chunk is too short`)
		}
		f.valid, f.ChannelMask = (int(f.order.Uint16(b[18:]))+7)/8, f.order.Uint32(b[20:])
		// In a big-endian file, sox swaps the tag alone and others swap the whole
		// field that it is the low half of.
		tag := encoding(f.order.Uint16(b[24:]) | f.order.Uint16(b[26:]))
		if guid := string(b[32:]); guid == plainGUID || guid == ambisonicGUID {
			f.encoding = tag
		}
	}

	if err := f.CheckLimits(); err != nil {
		return err
	}
	f.width = (bits + 7) / 8
	var readable bool
	switch f.encoding {
	case imaADPCM, msADPCM:
		return f.readADPCMFormat(c, frame, bits)
	case integer:
		readable = bits >= 1 && bits <= 64
	case float:
		readable = bits == 32 || bits == 64
	case aLaw, muLaw:
		readable = bits == 8
	default:
		name, ok := compressed[f.encoding]
		if !ok {
			name = fmt.Sprintf("format %#x", uint16(f.encoding))
		}
		return &cook.Problem{Text: "is a WAV compressed as " + name + ", which abuild does not read", Fix: exportAgain}
	}
	switch {
	case !readable:
		return damaged("format %d cannot have %d bits to a sample", f.encoding, bits)
	case frame > f.Channels*f.width:
		// Writers disagree on which end of a wider slot holds the sample.
		return damaged("%d channel(s) of %d bits do not make frames of %d bytes", f.Channels, bits, frame)
	case frame < f.Channels*f.width:
		f.Warn(exportAgain, "is said to have frames of %d bytes, too few for %d channel(s) of %d bits; it is read by the latter", frame, f.Channels, bits)
	}
	return nil
}
