// Package wav reads WAV files: RIFF, its big-endian twin RIFX, and RF64. It writes
// 16-bit ones. Bad input is reported as a *cook.Problem about input 0.
package wav

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/sound"
)

// File is an open sound.
type File struct {
	sound.Info

	r         *io.SectionReader
	order     binary.ByteOrder
	encoding  encoding
	width     int   // bytes to a sample
	valid     int   // of those, how many are said to hold it, or 0
	sunken    bool  // whether those are at the bottom
	dataAt    int64 // where the samples start
	dataBytes int64

	// These describe ADPCM.
	blockBytes, blockFrames int
	coefficients            [][2]int16
}

// chunk locates a chunk's body.
type chunk struct {
	id       string
	at, size int64
}

const (
	chunkHeader = 8
	exportAgain = "export it again as a 16-bit or 24-bit PCM WAV"
)

func damaged(format string, args ...any) error {
	return &cook.Problem{Text: "is a damaged WAV (" + fmt.Sprintf(format, args...) + ")", Fix: exportAgain}
}

// Open reads all but the samples.
func Open(r *io.SectionReader) (*File, error) {
	f := &File{r: r, order: binary.LittleEndian}
	head, err := f.read(0, 12)
	if err != nil {
		return nil, err
	}
	if err := identify(head); err != nil {
		return nil, err
	}
	if string(head[:4]) == "RIFX" {
		f.order = binary.BigEndian
	}
	statedEnd := chunkHeader + int64(f.order.Uint32(head[4:]))
	chunks, err := f.walk(statedEnd)
	if err != nil {
		return nil, err
	}
	format, hasFormat := chunks["fmt "]
	data, hasData := chunks["data"]
	// A cut between chunks, or inside a header, shows only in the stated length.
	// It may have taken the loops.
	if short := statedEnd - r.Size(); short > chunkHeader && !placeholder(statedEnd-chunkHeader) {
		if !hasData {
			return nil, sound.CutShort("it ends before its samples")
		}
		f.Warn("copy or export it again", "is cut short after its samples: %d bytes are missing, which may have held loop points", short)
	}
	if !hasFormat || !hasData {
		return nil, damaged(`it lacks a "fmt " or a "data" chunk`)
	}
	if err := f.readFormat(format); err != nil {
		return nil, err
	}
	f.dataAt, f.dataBytes = data.at, data.size
	if f.blockBytes > 0 {
		f.Frames = data.size/int64(f.blockBytes)*int64(f.blockFrames) + int64(min(f.framesIn(int(data.size%int64(f.blockBytes))), f.blockFrames))
	} else {
		frame := int64(f.Channels * f.width)
		f.Frames = data.size / frame
		// A lone byte after an odd length is padding that the writer counted in.
		if rest := data.size % frame; rest > 1 || rest == 1 && data.size%2 == 1 {
			f.Warn(exportAgain, "is %d byte(s) longer than its last whole frame, and those are left out", rest)
		}
	}
	if err := f.checkAlignment(); err != nil {
		return nil, err
	}
	if sampler, ok := chunks["smpl"]; ok {
		err = f.readLoops(sampler)
	}
	return f, err
}

func identify(head []byte) error {
	for _, riff := range []string{"RIFF", "RIFX", "RF64", "BW64"} {
		if bytes.HasPrefix(head, []byte(riff)) && len(head) < 12 {
			return sound.CutShort("it ends inside its header")
		}
		if bytes.HasPrefix(head, []byte(riff)) && string(head[8:]) == "WAVE" {
			return nil
		}
	}
	return &cook.Problem{Text: fmt.Sprintf("is not a WAV sound: it starts with %+q", head), Fix: exportAgain}
}

func (f *File) read(at, n int64) ([]byte, error) { return sound.Read(f.r, at, n) }

// chunkAt returns the chunk whose header is here, or one with no id if these
// bytes cannot be a header.
func (f *File) chunkAt(at int64) (chunk, error) {
	b, err := f.read(at, chunkHeader)
	if len(b) < chunkHeader || bytes.ContainsFunc(b[:4], func(r rune) bool { return r < ' ' || r > '~' }) {
		return chunk{}, err
	}
	return chunk{string(b[:4]), at + chunkHeader, int64(f.order.Uint32(b[4:]))}, nil
}

// walk finds the chunks that matter. Writers often get the file's stated length
// wrong, so that serves only to tell samples from what was appended later.
func (f *File) walk(statedEnd int64) (map[string]chunk, error) {
	found := map[string]chunk{}
	size := f.r.Size()
	for at, padded := int64(12), false; at < size; {
		c, err := f.chunkAt(at)
		if err == nil && padded && (c.id == "" || c.at+c.size > size) {
			// Some writers leave out the byte that pads a chunk of odd length.
			var early chunk
			if early, err = f.chunkAt(at - 1); early.id != "" && early.at+early.size <= size || early.id == "data" {
				c = early
			}
		}
		if err == nil && c.id == "data" {
			c.size, err = f.dataSize(c, found["ds64"])
		}
		if err != nil {
			return nil, err
		}
		if c.id == "" || c.at+c.size > size {
			return found, f.stopped(found, c, at, min(statedEnd, size))
		}
		switch c.id {
		case "fmt ", "data", "smpl", "ds64":
			if _, again := found[c.id]; again && c.id == "data" {
				return nil, damaged(`it has two "data" chunks`)
			} else if !again {
				found[c.id] = c
			}
		}
		padded = c.size%2 == 1
		at = c.at + c.size + c.size%2
	}
	return found, nil
}

// stopped judges a walk that met c, which is no whole chunk, at this place.
func (f *File) stopped(found map[string]chunk, c chunk, at, end int64) error {
	_, hasData := found["data"]
	switch {
	case c.id == "data" || c.id == "smpl" || c.id != "" && !hasData:
		return sound.CutShort("its %q chunk should have %d bytes, and has %d", c.id, c.size, f.r.Size()-c.at)
	case !hasData && f.r.Size()-at < chunkHeader:
		return sound.CutShort("it ends before its samples")
	case !hasData:
		return damaged("byte %d does not start a chunk", at)
	case end-at >= chunkHeader:
		f.Warn("if the sound ends early, "+exportAgain, "is damaged after its samples: its last %d bytes are left out", end-at)
	}
	return nil
}

// placeholder reports whether a length is one that a writer to a pipe leaves,
// since it cannot go back to fill in the true one.
func placeholder(size int64) bool {
	return size >= 0x7fff0000 && size <= 0x80010000 || size >= 0xffff0000
}

// dataSize returns the true length of the samples.
func (f *File) dataSize(data, ds64 chunk) (int64, error) {
	size, rest := data.size, f.r.Size()-data.at
	if ds64.size >= 16 && size == 0xffffffff {
		b, err := f.read(ds64.at+8, 8)
		if err != nil {
			return 0, err
		}
		if size = int64(binary.LittleEndian.Uint64(b)); size > 0 {
			return min(size, 1<<62), nil
		}
		return rest, nil
	}
	if size == 0xffffffff || placeholder(size) && size > rest {
		return rest, nil
	}
	if size == 0 && rest > 0 {
		next, err := f.chunkAt(data.at)
		if err != nil {
			return 0, err
		}
		if next.id == "" || next.at+next.size > f.r.Size() {
			f.Warn(exportAgain, "is unfinished: it says that it has no samples, and all %d bytes that follow are taken as samples", rest)
			return rest, nil
		}
	}
	return size, nil
}
