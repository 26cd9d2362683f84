package wav

import (
	"encoding/binary"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/sound"
)

// Envelope returns what comes before and after the samples of a 16-bit file, so
// that those can be written in pieces.
func Envelope(s *sound.Info) (before, after []byte, err error) {
	le, frame := binary.LittleEndian, 2*s.Channels
	tag := integer
	// Many programs read only the plain form, which implies mono or stereo.
	if s.ChannelMask != 0 && (s.Channels > 2 || s.ChannelMask != sound.UsualMask(s.Channels)) {
		tag = extensible
	}
	format := le.AppendUint16(le.AppendUint16(nil, uint16(tag)), uint16(s.Channels))
	format = le.AppendUint32(le.AppendUint32(format, uint32(s.SampleRate)), uint32(s.SampleRate*frame))
	format = le.AppendUint16(le.AppendUint16(format, uint16(frame)), 16)
	if tag == extensible {
		format = le.AppendUint32(append(format, 22, 0, 16, 0), s.ChannelMask)
		format = append(format, "\x01\x00\x00\x00\x00\x00\x10\x00"+plainGUID...)
	}
	if len(s.Loops) > 0 {
		const middleC = 60
		body := []uint32{2: uint32(1e9 / s.SampleRate), 3: middleC, 7: uint32(len(s.Loops)), 8: 0}
		for i, l := range s.Loops {
			body = append(body, uint32(i), l.Mode, uint32(l.Start), uint32(l.End-1), 0, l.Count)
		}
		after = le.AppendUint32([]byte("smpl"), uint32(4*len(body)))
		for _, word := range body {
			after = le.AppendUint32(after, word)
		}
	}
	samples := s.Frames * int64(frame)
	size := 4 + 2*chunkHeader + int64(len(format)+len(after)) + samples
	if s.Frames < 0 || s.Frames > math.MaxUint32 || size > math.MaxUint32 {
		return nil, nil, &cook.Problem{Text: "is too long: a WAV must be under 4 GiB", Fix: "cut it into parts"}
	}
	before = append(le.AppendUint32([]byte("RIFF"), uint32(size)), "WAVEfmt "...)
	before = append(append(le.AppendUint32(before, uint32(len(format))), format...), "data"...)
	return le.AppendUint32(before, uint32(samples)), after, nil
}

// Bytes returns samples as a file holds them.
func Bytes(samples []int16) []byte {
	b := make([]byte, 2*len(samples))
	for i, s := range samples {
		binary.LittleEndian.PutUint16(b[2*i:], uint16(s))
	}
	return b
}
