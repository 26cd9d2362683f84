// Package mp3 finds the length and seek points of an MP3 file without decoding it.
// Bad input is reported as a *cook.Problem about input 0.
package mp3

import (
	"cmp"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/sound"
)

const (
	// decoderDelay is how many frames every decoder's filters hold back.
	decoderDelay = 529
	// mostLeadingJunk may lie between the tags and the first frame.
	mostLeadingJunk = 1 << 16
)

type walker struct {
	sound.Window
	sound.Stream
	end int64 // of the frames
}

func newWalker(r *io.SectionReader) *walker {
	w := &walker{Window: sound.Window{File: r}}
	w.end = w.BeforeEndTags()
	return w
}

// Is reports whether a file has a run of MP3 frames near its start. The format
// has no signature, so ask this last.
func Is(r *io.SectionReader) bool {
	_, h := newWalker(r).first()
	return h != 0
}

func (w *walker) first() (int64, header) {
	start := w.SkipID3(0)
	for at := start; at < min(w.end, start+mostLeadingJunk); at++ {
		if h := w.runAt(at, at == start); h != 0 {
			return at, h
		}
	}
	return 0, 0
}

// runAt returns the header at this place if others like it follow, as they would
// not by chance. Where a frame is expected, the file's end may come first.
func (w *walker) runAt(at int64, expected bool) header {
	first := headerOf(w.Bytes(at, 4))
	for i := 0; i < 4 && first != 0; i++ {
		if at == w.end && (expected || i > 1) || at+4 > w.end && expected {
			break
		}
		h := headerOf(w.Bytes(at, 4))
		if h == 0 || h.sampleRate() != first.sampleRate() {
			return 0
		}
		at += int64(h.size())
	}
	return first
}

// Walk reads every frame's header.
func Walk(r *io.SectionReader) (*sound.Stream, error) {
	w := newWalker(r)
	err := w.walk()
	if err = cmp.Or(w.Err, err); err != nil {
		return nil, err
	}
	return &w.Stream, nil
}

func (w *walker) walk() error {
	at, first := w.first()
	if first == 0 {
		return sound.Damaged("MP3", "it has no frames")
	}
	tag, tagged := readInfo(first, w.Bytes(at, first.size()))
	if tagged {
		at += int64(first.size())
	}
	w.SampleRate = first.sampleRate()
	count, cut, err := w.frames(at)
	switch {
	case err != nil:
		return err
	case tag.count > count+1 || cut && tag.count > count: // Some encoders count the first frame too.
		return sound.CutShort("it should have %d MP3 frames, and has %d", tag.count, count)
	case count == 0:
		return sound.CutShort("it has no whole MP3 frame")
	case cut:
		w.Warn("if the sound ends early, copy or export it again", "is cut short inside its last MP3 frame, which is left out")
	}
	w.ChannelMask, w.Frames = sound.UsualMask(w.Channels), count*int64(first.frames())
	if tag.gapless {
		w.Skip = tag.delay + decoderDelay
		w.Frames = max(w.Frames-tag.delay-max(tag.padding, decoderDelay), 0)
	}
	for n := len(w.Points); n > 1 && w.Points[n-1].Frame >= w.Skip+w.Frames; n-- {
		w.Points = w.Points[:n-1]
	}
	return nil
}

// frames counts the whole MPEG frames from this place on, and notes seek points.
func (w *walker) frames(at int64) (count int64, cut bool, err error) {
	var junk, lost int64
	for at < w.end && w.Err == nil {
		h := headerOf(w.Bytes(at, 4))
		if h != 0 && (lost > 0 || h.sampleRate() != w.SampleRate) {
			h = w.runAt(at, false)
		}
		if h == 0 {
			if next := w.SkipID3(at); next > at {
				at = next
			} else {
				at, lost = at+1, lost+1
			}
			continue
		}
		if h.sampleRate() != w.SampleRate {
			return 0, false, &cook.Problem{Text: "is an MP3 whose sample rate changes part of the way through", Fix: "export it again at one rate"}
		}
		if cut = at+int64(h.size()) > w.end; cut {
			break
		}
		frame := count * int64(h.frames())
		if n := len(w.Points); n == 0 || frame-w.Points[n-1].Frame >= sound.SeekStep(w.SampleRate) {
			w.Points = append(w.Points, sound.SeekPoint{Frame: frame, Offset: at})
		}
		// A frame's data may start in earlier ones, and its sound overlaps the two before.
		const checksum = 2
		reservoir, room := h.pick(511, 255), max(h.size()-h.sideEnd()-checksum, 1)
		w.Preroll = max(w.Preroll, int64(((reservoir+room-1)/room+2)*h.frames()))
		w.Channels = max(w.Channels, h.channels())
		at, count, junk, lost = at+int64(h.size()), count+1, junk+lost, 0
	}
	if junk > 0 {
		w.Warn("if it clicks, export it again", "is damaged: %d bytes between its MP3 frames are not sound", junk)
	}
	return count, cut, nil
}
