// Package flac reads FLAC files a block at a time. Bad input is reported as a
// *cook.Problem about input 0.
//
// The library decodes the blocks. The metadata is read here, since the library
// allocates whatever a header claims, and so are 32-bit blocks, which it refuses.
package flac

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"sort"
	"sync"

	"github.com/mewkiz/flac/frame"

	"github.com/abuild/abuild/internal/source/sound"
)

// The library logs a plea for test files at each block of 24 or 176.4 kHz, and
// nothing else in abuild uses the standard logger.
func init() { log.SetOutput(io.Discard) }

// mostFrames bounds the search for the end of a file that does not state it.
const mostFrames = 1 << 32

// File is an open sound. Reads may come at the same time, but take turns, and
// are quickest in order.
type File struct {
	sound.Info

	r     *io.SectionReader
	end   int64 // of the blocks
	depth int
	// marks are some of the blocks met so far, for going back.
	marks []sound.SeekPoint

	mu       sync.Mutex
	rest     *io.SectionReader
	buffered *bufio.Reader
	block    [][]int32 // by channel
	// The block holds the frames from first up to next.
	first, next int64
}

func damaged(format string, args ...any) error { return sound.Damaged("FLAC", format, args...) }

// Open reads the metadata. A file that does not state its length is decoded once
// to find it.
func Open(r *io.SectionReader) (*File, error) {
	w := &sound.Window{File: r}
	f := &File{r: r, end: w.BeforeEndTags(), buffered: bufio.NewReaderSize(nil, 1<<16)}
	comments, err := f.readMetadata(w)
	if err = cmp.Or(w.Err, err); err != nil {
		return nil, err
	}
	f.ChannelMask = sound.UsualMask(f.Channels)
	if mask, ok := comments.Mask(); ok {
		f.ChannelMask = mask
	}
	f.goTo(f.marks[0])
	const leastBlockBytes, mostBlockFrames = 9, 1 << 16
	if f.Frames > (r.Size()-f.marks[0].Offset)/leastBlockBytes*mostBlockFrames {
		return nil, sound.CutShort("it is far too small for its %d frames", f.Frames)
	}
	if f.Frames == 0 {
		for f.offset() < f.end && f.next*int64(f.Channels) < mostFrames {
			if err := f.advance(); err != nil {
				return nil, err
			}
		}
		f.Frames = f.next
	}
	comments.AddLoop(&f.Info)
	return f, nil
}

func (f *File) readMetadata(w *sound.Window) (comments sound.Comments, err error) {
	const streamInfo, streamInfoSize, commentBlock, isLast = 0, 34, 4, 0x80
	at := w.SkipID3(0)
	if !w.Has(at, "fLaC") {
		return nil, damaged("it lacks its signature")
	}
	at += 4
	for last := false; !last; {
		head := w.Bytes(at, 4)
		if len(head) < 4 {
			return nil, sound.CutShort("it ends inside its metadata")
		}
		kind, size := head[0]&^isLast, int(binary.BigEndian.Uint32(head)&0xffffff)
		var body []byte
		if kind == streamInfo || kind == commentBlock {
			body = w.Bytes(at+4, size)
		}
		if at, last = at+4+int64(size), head[0]&isLast != 0; at > f.r.Size() {
			return nil, sound.CutShort("it ends inside its metadata")
		}
		switch {
		case f.depth == 0 && (kind != streamInfo || len(body) < streamInfoSize):
			return nil, damaged("it does not start with its stream's description")
		case f.depth == 0:
			v := binary.BigEndian.Uint64(body[10:])
			f.SampleRate, f.Channels, f.depth, f.Frames = int(v>>44), int(v>>41&7)+1, int(v>>36&31)+1, int64(v&(1<<36-1))
		case kind == commentBlock:
			comments = sound.ParseComments(body)
		}
	}
	f.marks = []sound.SeekPoint{{Offset: at}}
	return comments, f.CheckLimits()
}

func (f *File) goTo(mark sound.SeekPoint) {
	f.rest = io.NewSectionReader(f.r, 0, f.r.Size())
	_, _ = f.rest.Seek(mark.Offset, io.SeekStart) // which fails only before the start
	f.buffered.Reset(f.rest)
	f.first, f.next = mark.Frame, mark.Frame
}

func (f *File) offset() int64 {
	at, _ := f.rest.Seek(0, io.SeekCurrent)
	return at - int64(f.buffered.Buffered())
}

// advance decodes the next block.
func (f *File) advance() error {
	at := f.offset()
	if f.next-f.marks[len(f.marks)-1].Frame >= 1<<12 {
		f.marks = append(f.marks, sound.SeekPoint{Frame: f.next, Offset: at})
	}
	block, err := f.decode()
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err != nil && at >= f.end:
		return sound.CutShort("it ends after %d frames", f.next)
	case err != nil:
		return damaged("the block at byte %d cannot be decoded, or fails its checksum", at)
	case len(block) != f.Channels || len(block[0]) == 0:
		return damaged("the block at byte %d does not fit the stream's description", at)
	}
	f.block, f.first, f.next = block, f.next, f.next+int64(len(block[0]))
	return nil
}

func (f *File) decode() (block [][]int32, err error) {
	if f.depth > 24 {
		return decodeWide(f.buffered, f.depth)
	}
	defer func() { // The library indexes by what a damaged block says.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
	}()
	b, err := frame.New(f.buffered)
	if err != nil {
		return nil, err
	}
	if b.BitsPerSample != 0 && int(b.BitsPerSample) != f.depth {
		return nil, nil
	}
	b.BitsPerSample = uint8(f.depth) // Zero stands for the stream's, which the library does not know.
	if err := b.Parse(); err != nil {
		return nil, err
	}
	for _, channel := range b.Subframes {
		if len(channel.Samples) != int(b.BlockSize) {
			return nil, nil
		}
		block = append(block, channel.Samples)
	}
	return block, nil
}

// read fills dst with whole frames. convert gets samples at the top of 32 bits.
func read[T any](f *File, dst []T, from int64, convert func(int32) T) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	mark := f.marks[sort.Search(len(f.marks), func(i int) bool { return f.marks[i].Frame > from })-1]
	if from < f.first || mark.Frame > f.next {
		f.goTo(mark)
	}
	for len(dst) > 0 {
		for from >= f.next {
			if err := f.advance(); err != nil {
				return err
			}
		}
		n := min(len(dst)/f.Channels, int(f.next-from))
		for c, channel := range f.block {
			for i, s := range channel[from-f.first:][:n] {
				dst[i*f.Channels+c] = convert(s << (32 - f.depth))
			}
		}
		dst, from = dst[n*f.Channels:], from+int64(n)
	}
	return nil
}

// ReadPCM16 fills dst with whole frames from this one on, each sample rounded to
// the nearest 16-bit value. None is ever beyond full scale.
func (f *File) ReadPCM16(dst []int16, from int64) (clipped int64, err error) {
	return 0, read(f, dst, from, func(s int32) int16 { return int16(min((s>>15+1)>>1, math.MaxInt16)) })
}

// ReadFloats is ReadPCM16 with full scale at 1.
func (f *File) ReadFloats(dst []float32, from int64) error {
	return read(f, dst, from, func(s int32) float32 { return float32(s) / (1 << 31) })
}
