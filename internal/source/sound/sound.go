// Package sound holds what the readers of sound files share.
package sound

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/cook"
)

// The limits on a source.
const (
	MaxChannels   = 256
	MaxSampleRate = 768000
)

// Info describes a sound. A frame is one sample for each channel.
type Info struct {
	SampleRate  int
	Channels    int
	ChannelMask uint32 // the speakers in WAV's bits, or 0 if the file does not say
	Frames      int64
	Loops       []Loop
	// Warnings tell what was odd about the file, and what was made of it.
	Warnings []cook.Problem
}

// Loop is a run of frames that repeats.
type Loop struct {
	Start, End int64  // the first frame, and one past the last
	Mode       uint32 // 0 forward, 1 alternating, 2 backward
	Count      uint32 // 0 for ever
}

// Stream is a compressed sound that was walked, and not decoded.
type Stream struct {
	Info
	// Skip is how many frames a decoder gives before the sound's first.
	Skip int64
	// Preroll is how many frames may be wrong after a start at any point but the first.
	Preroll int64
	Points  []SeekPoint
	// Untrimmed is how many frames Vorbis decodes to, with those skipped and the padding.
	Untrimmed int64
}

// Lead returns how many of the frames that ffmpeg decoded come before the sound.
// It trims MP3 itself. It is told not to trim Vorbis, since it cuts the end off a
// sound of one page, and some versions then start with frames that no other gives.
func (s *Stream) Lead(decoded int64) int64 {
	if s.Untrimmed == 0 {
		return 0
	}
	return min(max(decoded-s.Untrimmed, 0)+s.Skip, decoded)
}

// SeekPoint says that a decoder which starts at Offset gives Frame first. Skipped
// frames count.
type SeekPoint struct{ Frame, Offset int64 }

// SeekStep is how many frames lie between seek points: a second's worth, unless
// that would make the table rival the sound.
func SeekStep(sampleRate int) int64 { return int64(max(sampleRate, 8000)) }

// Warn adds a warning.
func (s *Info) Warn(fix, format string, args ...any) {
	s.Warnings = append(s.Warnings, cook.Problem{Text: fmt.Sprintf(format, args...), Fix: fix})
}

// CheckLimits refuses a rate or a number of channels that no asset can have.
func (s *Info) CheckLimits() error {
	switch {
	case s.Channels < 1 || s.Channels > MaxChannels:
		return &cook.Problem{Text: fmt.Sprintf("is a sound of %d channels, and the limits are 1 and %d", s.Channels, MaxChannels), Fix: "export it again"}
	case s.SampleRate < 1 || s.SampleRate > MaxSampleRate:
		return &cook.Problem{Text: fmt.Sprintf("is a sound at %d Hz, and the limits are 1 and %d", s.SampleRate, MaxSampleRate), Fix: "resample it"}
	}
	return nil
}

// UsualMask returns the speakers that FLAC and Vorbis both give to so many channels.
func UsualMask(channels int) uint32 {
	if masks := [...]uint32{1: 0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f}; channels < len(masks) {
		return masks[channels]
	}
	return 0
}

// CutShort is the error for a file that lacks its end.
func CutShort(format string, args ...any) error {
	return &cook.Problem{Text: "is cut short: " + fmt.Sprintf(format, args...), Fix: "copy or export it again"}
}

// Damaged is the error for a file that breaks the rules of its kind.
func Damaged(kind, format string, args ...any) error {
	return &cook.Problem{Text: "is a damaged " + kind + " (" + fmt.Sprintf(format, args...) + ")", Fix: "copy or export it again"}
}

// Read returns n bytes, or those that there are.
func Read(r *io.SectionReader, at, n int64) ([]byte, error) {
	b := make([]byte, max(min(n, r.Size()-at), 0))
	if got, err := r.ReadAt(b, at); got < len(b) {
		return nil, errors.Join(errors.New("the file could not be read to its end"), err)
	}
	return b, nil
}

// Window serves small reads from large ones, since each may cross to another process.
type Window struct {
	File *io.SectionReader
	// Err is the first failure to read, after which the file seems to end.
	Err  error
	at   int64
	data []byte
}

// Bytes returns n bytes, or those that there are. They stay valid.
func (w *Window) Bytes(at int64, n int) []byte {
	end := min(at+int64(n), w.File.Size())
	if w.Err == nil && at >= 0 && at < end && (at < w.at || end > w.at+int64(len(w.data))) {
		w.at = at
		w.data, w.Err = Read(w.File, at, int64(max(n, 1<<18)))
	}
	if w.Err != nil || at < 0 || at >= end {
		return nil
	}
	return w.data[at-w.at : end-w.at]
}

// Has reports whether these bytes are at this place.
func (w *Window) Has(at int64, text string) bool {
	return bytes.Equal(w.Bytes(at, len(text)), []byte(text))
}
