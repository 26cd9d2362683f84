package sound

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// SkipID3 returns the place after any ID3v2 tags that start at this one.
func (w *Window) SkipID3(at int64) int64 {
	const header, hasFooter = 10, 0x10
	for {
		b := w.Bytes(at, header)
		if len(b) < header || string(b[:3]) != "ID3" || (b[6]|b[7]|b[8]|b[9])&0x80 != 0 {
			return at
		}
		at += header + (int64(b[6])<<21 | int64(b[7])<<14 | int64(b[8])<<7 | int64(b[9]))
		if b[5]&hasFooter != 0 {
			at += header
		}
	}
}

// BeforeEndTags returns where the ID3v1 and APE tags at the file's end start.
func (w *Window) BeforeEndTags() int64 {
	const id3v1, apeFooter, apeHasHeader = 128, 32, 0x80
	end := w.File.Size()
	for range 4 {
		if b := w.Bytes(end-apeFooter, apeFooter); len(b) == apeFooter && string(b[:8]) == "APETAGEX" {
			size := int64(binary.LittleEndian.Uint32(b[12:]))
			if b[23]&apeHasHeader != 0 {
				size += apeFooter
			}
			if size <= end {
				end -= size
			}
		} else if w.Has(end-id3v1, "TAG") {
			end -= id3v1
		}
	}
	return end
}

// Comments are the Vorbis comments that matter to a cook, by upper-case name.
type Comments map[string]string

const maskComment = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

// ParseComments reads the list that Ogg and FLAC share, as far as it is whole.
func ParseComments(b []byte) Comments {
	next := func() (text []byte, ok bool) {
		if len(b) < 4 || int64(binary.LittleEndian.Uint32(b)) > int64(len(b)-4) {
			return nil, false
		}
		n := binary.LittleEndian.Uint32(b)
		text, b = b[4:4+n], b[4+n:]
		return text, true
	}
	found := Comments{}
	if _, ok := next(); !ok || len(b) < 4 { // the encoder's name
		return found
	}
	count := binary.LittleEndian.Uint32(b)
	b = b[4:]
	for range count {
		text, ok := next()
		if !ok {
			break
		}
		name, value, _ := strings.Cut(string(text[:min(len(text), 80)]), "=")
		name = strings.Replace(strings.ToUpper(name), "LOOP_", "LOOP", 1)
		if name == "LOOPSTART" || name == "LOOPLENGTH" || name == "LOOPEND" || name == maskComment {
			found[name] = strings.TrimSpace(value)
		}
	}
	return found
}

// Mask returns the speakers that a FLAC file names, if it does.
func (c Comments) Mask() (uint32, bool) {
	mask, err := strconv.ParseUint(c[maskComment], 0, 32)
	return uint32(mask), err == nil
}

// AddLoop gives a sound of known length the loop that the comments describe.
func (c Comments) AddLoop(s *Info) {
	const fix = "give LOOPSTART and LOOPLENGTH in frames, or set `loop` on its target"
	var loop Loop
	for _, name := range []string{"LOOPSTART", "LOOPEND", "LOOPLENGTH"} {
		text, ok := c[name]
		if !ok {
			continue
		}
		n, err := strconv.ParseUint(text, 10, 48)
		if err != nil {
			s.Warn(fix, "its %s of %q is no number of frames, and the loop is left out", name, text)
			return
		}
		switch {
		case name == "LOOPSTART":
			loop = Loop{Start: int64(n), End: s.Frames}
		case n == 0: // which editors write for "to the end"
			loop.End = s.Frames
		case name == "LOOPEND":
			loop.End = int64(n)
		default:
			loop.End = loop.Start + int64(n)
		}
	}
	switch {
	case loop == Loop{}:
	case loop.Start >= loop.End || loop.End > s.Frames:
		s.Warn(fix, "its loop from frame %d up to %d does not lie within its %d frames, and is left out", loop.Start, loop.End, s.Frames)
	default:
		s.Loops = []Loop{loop}
	}
}
