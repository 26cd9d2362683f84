package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/abuild/abuild/internal/codec/vkformat"
)

var ktx2Format = storedFormat("KTX2", `\xabKTX 20`, openKTX2)

type ktx2Header struct {
	Identifier                                  [12]byte
	Format, _                                   uint32
	Width, Height, Depth, Layers, Faces, Levels uint32
	Scheme                                      uint32
	DescriptorAt, DescriptorSize                uint32
	MetadataAt, MetadataSize                    uint32
	_                                           [2]uint64
}

// ktx2Level places all the images of one level, which are compressed together.
type ktx2Level struct{ At, Size, PlainSize uint64 }

const (
	ktx2Plain = iota
	ktx2BasisLZ
	ktx2Zstd
	ktx2Zlib
)

func openKTX2(file *io.SectionReader) (*Stored, error) {
	r := stream(file, 512)
	var h ktx2Header
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		return nil, err
	}
	s := new(Stored)
	var known bool
	switch s.Format, known = vkformat.Lookup(h.Format); {
	case string(h.Identifier[7:]) != "\xbb\r\n\x1a\n":
		return nil, errors.New("its line endings were changed, as Git does to a file that it takes for text")
	case h.Scheme == ktx2BasisLZ:
		return nil, unsupported("Basis Universal's ETC1S with BasisLZ")
	case h.Format == 0:
		return nil, unsupported("Basis Universal's UASTC, or another format with no VkFormat")
	case !known:
		return nil, unsupported(fmt.Sprintf("VkFormat %d", h.Format))
	case h.Scheme > ktx2Zlib:
		return nil, unsupported(fmt.Sprintf("supercompression scheme %d", h.Scheme))
	case h.Depth > 1:
		return nil, unsupported("a volume texture")
	}
	if usable, err := s.setShape(h.Width, max(h.Height, 1), h.Layers, h.Faces, h.Levels); !usable {
		return s, err
	}
	levels := make([]ktx2Level, s.Levels)
	if err := binary.Read(r, binary.LittleEndian, levels); err != nil {
		return nil, err
	}
	// The most bytes that one byte can stand for.
	ratio := [...]uint64{ktx2Plain: 1, ktx2Zstd: 1 << 15, ktx2Zlib: 1032}[h.Scheme]
	for i, level := range levels {
		want := uint64(s.levelBytes(i)) * uint64(s.Layers*s.Faces)
		switch size := uint64(file.Size()); {
		case level.At > size || level.Size > size-level.At:
			return nil, io.ErrUnexpectedEOF
		case level.Size < want/ratio || h.Scheme == ktx2Plain && level.Size != want:
			return nil, fmt.Errorf("mip %d has %d bytes, and its texels take %d", i, level.Size, want)
		}
	}
	if err := h.readDescriptor(file, s); err != nil {
		return nil, err
	}
	if err := h.readMetadata(file, s); err != nil {
		return nil, err
	}

	s.read = func(dst []byte, image, level int, at int64) error {
		return readStored(file, dst, int64(levels[level].At)+int64(image)*s.levelBytes(level)+at)
	}
	if h.Scheme != ktx2Plain {
		streams := make([]levelStream, s.Levels)
		for i, level := range levels {
			streams[i] = levelStream{
				packed: io.NewSectionReader(file, int64(level.At), int64(level.Size)),
				scheme: h.Scheme, size: s.levelBytes(i) * int64(s.Layers*s.Faces),
			}
		}
		s.scratch = 2 * min(streams[0].size, mostZstdWindow)
		s.read = func(dst []byte, image, level int, at int64) error {
			return streams[level].read(dst, int64(image)*s.levelBytes(level)+at)
		}
	}
	return s, nil
}

func (h *ktx2Header) readDescriptor(file *io.SectionReader, s *Stored) error {
	const transferAt, flagsAt, linear, premultiplied = 14, 15, 1, 1
	var start [flagsAt + 1]byte
	if h.DescriptorSize < uint32(len(start)) {
		return errors.New("it has no data format descriptor")
	}
	if err := readStored(file, start[:], int64(h.DescriptorAt)); err != nil {
		return err
	}
	s.Linear = !s.Format.SRGB && start[transferAt] == linear
	s.Premultiplied = start[flagsAt]&premultiplied != 0
	return nil
}

func (h *ktx2Header) readMetadata(file *io.SectionReader, s *Stored) error {
	if int64(h.MetadataAt)+int64(h.MetadataSize) > file.Size() {
		return io.ErrUnexpectedEOF
	}
	entries := make([]byte, h.MetadataSize)
	if err := readStored(file, entries, int64(h.MetadataAt)); err != nil {
		return err
	}
	for len(entries) >= 4 {
		size := int64(binary.LittleEndian.Uint32(entries))
		if entries = entries[4:]; size > int64(len(entries)) {
			return errors.New("an entry of its metadata is longer than the whole")
		}
		key, value, _ := bytes.Cut(entries[:size], []byte{0})
		value = bytes.TrimRight(value, "\x00")
		switch string(key) {
		case "KTXorientation": // the ways in which x and y grow
			s.flipX, s.flipY = bytes.Contains(value, []byte("l")), bytes.Contains(value, []byte("u"))
		case "KTXswizzle":
			if s.swizzle = string(value); len(value) != 4 || strings.Trim(s.swizzle, "rgba01") != "" {
				return fmt.Errorf("its swizzle is %+.16q", value)
			}
		}
		entries = entries[min((size+3)&^3, int64(len(entries))):]
	}
	return nil
}

// A frame may ask for a window larger than its content, up to what zstd's highest
// levels use. Small content is held to what the ordinary levels use.
const leastZstdWindow, mostZstdWindow = 8 << 20, 128 << 20

// levelStream unpacks a supercompressed level. It keeps its place, so that reading
// the images in order unpacks each once.
type levelStream struct {
	packed   *io.SectionReader
	scheme   uint32
	size, at int64
	plain    io.Reader
}

func (l *levelStream) read(dst []byte, at int64) (err error) {
	if l.plain == nil || at < l.at {
		if err := l.rewind(); err != nil {
			return err
		}
	}
	if _, err = io.CopyN(io.Discard, l.plain, at-l.at); err == nil {
		_, err = io.ReadFull(l.plain, dst)
	}
	if l.at = at + int64(len(dst)); err == nil && l.at == l.size {
		// Reading past the end checks the checksum.
		if _, err = io.CopyN(io.Discard, l.plain, 1); err == nil {
			err = errors.New("a mip unpacks to more than its texels")
		} else if err == io.EOF { //nolint:errorlint // a wrapped one would be a failure
			err = nil
		}
	}
	if err != nil || l.at == l.size {
		l.plain = nil
	}
	return err
}

func (l *levelStream) rewind() error {
	var plain io.Reader
	var err error
	packed := stream(l.packed, 1<<16)
	if l.scheme == ktx2Zlib {
		plain, err = zlib.NewReader(packed)
	} else {
		// On one thread the decoder starts no goroutine, and needs no closing.
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(uint64(min(max(2*l.size, leastZstdWindow), mostZstdWindow))))
	}
	if err == nil {
		l.plain, l.at = plain, 0
	}
	return err
}
