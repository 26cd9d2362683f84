// Package ogg finds the length, loop and seek points of an Ogg Vorbis file without
// decoding it. Bad input is reported as a *cook.Problem about input 0.
package ogg

import (
	"bytes"
	"cmp"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/sound"
)

// mostHeader is as much of a header as is kept. Only cover art is larger.
const mostHeader = 16 << 20

type walker struct {
	sound.Stream
	comments   sound.Comments
	headers    int    // how many are read
	packet     []byte // the header being gathered
	blockSizes [2]int64
	modes      []byte

	inPacket  bool
	lastBlock int64
	decoded   int64 // frames that the packets begun so far give
	finished  int64 // and those that have ended
	// origin is the granule position of the first decoded frame, once placed.
	origin, granule int64
	placed          bool
}

func damaged(format string, args ...any) error { return sound.Damaged("Ogg", format, args...) }

// Walk reads every page.
func Walk(r *io.SectionReader) (*sound.Stream, error) {
	w, v := &sound.Window{File: r}, &walker{}
	err := v.walk(w)
	if err = cmp.Or(w.Err, err); err != nil {
		return nil, err
	}
	// A stream that starts before position zero is trimmed, and one that starts
	// after it was cut from a longer one.
	v.Skip, v.Untrimmed = max(-v.origin, 0), v.finished
	v.Frames = max(min(v.granule-v.origin, v.finished)-v.Skip, 0)
	for n := len(v.Points); n > 1 && v.Points[n-1].Frame >= v.Skip+v.Frames; n-- {
		v.Points = v.Points[:n-1]
	}
	v.comments.AddLoop(&v.Info)
	return &v.Stream, nil
}

func (v *walker) walk(w *sound.Window) error {
	var last *page // of the Vorbis stream
	other := "no sound that abuild knows"
	for at, end := w.SkipID3(0), w.BeforeEndTags(); at < w.File.Size(); {
		ended := last != nil && last.flags&lastPage != 0
		if !w.Has(at, "OggS") && (ended || at >= end) {
			break
		}
		p, err := readPage(w, at)
		if err != nil {
			return err
		}
		at = p.end
		first, vorbis := p.flags&firstPage != 0, bytes.HasPrefix(p.body, []byte("\x01vorbis"))
		switch {
		case first && vorbis && last != nil:
			return &cook.Problem{Text: "is several Ogg sounds in one file", Fix: "export them as one, or as a file each"}
		case last == nil && (!first || !vorbis):
			for _, codec := range [][2]string{{"OpusHead", "Opus"}, {"\x7fFLAC", "FLAC"}, {"Speex", "Speex"}, {"\x80theora", "Theora video"}} {
				if first && bytes.HasPrefix(p.body, []byte(codec[0])) {
					other = codec[1]
				}
			}
			continue
		case last != nil && (p.serial != last.serial || ended):
			continue
		case last != nil && p.sequence != last.sequence+1:
			return damaged("a page is missing before byte %d", p.at)
		}
		if err := v.page(p); err != nil {
			return err
		}
		last = &p
	}
	switch {
	case last == nil:
		return &cook.Problem{Text: "is an Ogg file that holds " + other + ", and not Vorbis", Fix: "export it again as WAV, FLAC or Ogg Vorbis"}
	case v.headers < 3 || v.inPacket:
		return sound.CutShort("it ends inside its headers or a packet")
	case last.flags&lastPage == 0:
		v.Warn("if the sound ends early, copy or export it again", "is perhaps cut short: its last page is not marked as the end")
	}
	return nil
}

func (v *walker) page(p page) error {
	if v.inPacket != (p.flags&continued != 0) && len(p.lacing) > 0 {
		return damaged("the page at byte %d does not follow from the one before", p.at)
	}
	fresh, endsAudio := true, false
	for _, n := range p.lacing {
		segment := p.body[:n]
		p.body = p.body[n:]
		starts := !v.inPacket
		v.inPacket = n == 255
		if v.headers < 3 {
			if len(v.packet) < mostHeader {
				v.packet = append(v.packet, segment...)
			}
			if !v.inPacket {
				if err := v.header(v.packet); err != nil {
					return err
				}
				v.packet = nil
			}
			continue
		}
		if starts && n > 0 && v.audio(segment[0], p.at, fresh) {
			fresh = false
		}
		if !v.inPacket {
			v.finished, endsAudio = v.decoded, true
		}
	}
	if !endsAudio || p.granule < 0 {
		return nil
	}
	v.granule = min(p.granule, 1<<62)
	if !v.placed {
		v.placed, v.origin = true, v.granule-v.finished
		if p.flags&lastPage != 0 { // where a shortfall trims the end
			v.origin = max(v.origin, 0)
		}
	}
	return nil
}

// audio counts a packet, if it is one of sound. The first that a decoder meets
// gives no frames, so a page's seek point is where its first packet's frames end.
func (v *walker) audio(first byte, pageAt int64, firstInPage bool) bool {
	size := v.blockSize(first)
	if size == 0 {
		return false
	}
	if v.lastBlock > 0 {
		v.decoded += (v.lastBlock + size) / 4
	}
	v.lastBlock = size
	if n := len(v.Points); firstInPage && (n == 0 || v.decoded-v.Points[n-1].Frame >= sound.SeekStep(v.SampleRate)/2) {
		v.Points = append(v.Points, sound.SeekPoint{Frame: v.decoded, Offset: pageAt})
	}
	return true
}
