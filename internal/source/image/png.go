package image

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

var pngFormat = format{
	name: "PNG", magic: startsWith(`\x89PNG\r\n\x1a\n`),
	header: pngHeader, rows: pngRows, decode: decodeRows(pngRows), decodeHalf: decodeDeepPNG,
}

// The color types.
const (
	pngGrey      = 0
	pngRGB       = 2
	pngIndexed   = 3
	pngGreyAlpha = 4
	pngRGBA      = 6
)

var errPNGChecksum = errors.New("invalid checksum")

// pngFile is what the chunks before a PNG's texels say.
type pngFile struct {
	width, height          int
	color, depth, channels int
	interlaced             bool
	palette                []byte // PLTE's content
	transparency           []byte // tRNS's, if it applies

	chunks pngChunks
}

func pngHeader(file *io.SectionReader) (Header, error) {
	var p pngFile
	err := p.open(file, 4<<10)
	// Other faults can wait, so that a size past the limit is named first.
	if p.channels == 0 {
		return Header{}, err
	}
	texels := int64(p.width) * int64(p.height)
	return Header{
		Width: p.width, Height: p.height, Deep: p.depth == 16,
		Opaque: err == nil && p.color < pngGreyAlpha && p.transparency == nil,
		Memory: 4*texels + p.workingMemory(),
		// Deflate packs at most 1,032 bytes into one.
		leastSize: texels * int64(p.channels*p.depth) / 8 / 1032,
	}, nil
}

// open reads up to the start of the texels.
func (p *pngFile) open(file *io.SectionReader, piece int64) error {
	c := &p.chunks
	c.file = stream(file, piece)
	const signature = 8
	if _, err := c.file.Discard(signature); err != nil {
		return err
	}
	if err := p.readIHDR(); err != nil {
		return err
	}
	for {
		err := c.next()
		switch {
		case err != nil:
		case c.name == "IDAT" && p.color == pngIndexed && len(p.palette) == 0:
			err = errors.New("it has no palette")
		case c.name == "IDAT":
			return nil
		case c.name == "IEND":
			err = errors.New("it has no texels")
		case c.name == "PLTE":
			p.palette, err = c.content(3 * 256)
		case c.name == "tRNS" && p.color < pngGreyAlpha:
			p.transparency, err = c.content(256)
			if p.color != pngIndexed && len(p.transparency) != 2*p.channels {
				p.transparency = nil
			}
		default:
			err = c.skip()
		}
		if err != nil {
			return err
		}
	}
}

func (p *pngFile) readIHDR() error {
	var ihdr [13]byte
	switch err := p.chunks.next(); {
	case err != nil:
		return err
	case p.chunks.name == "CgBI":
		return unsupported("Xcode's optimized form")
	case p.chunks.name != "IHDR" || p.chunks.left != len(ihdr):
		return errors.New("it does not start with an IHDR chunk")
	}
	if _, err := io.ReadFull(&p.chunks, ihdr[:]); err != nil {
		return err
	}
	p.width, p.height = int(binary.BigEndian.Uint32(ihdr[:])), int(binary.BigEndian.Uint32(ihdr[4:]))
	p.depth, p.color, p.interlaced = int(ihdr[8]), int(ihdr[9]), ihdr[12] == 1
	kind := map[int]struct {
		channels int
		depths   []int
	}{
		pngGrey: {1, []int{1, 2, 4, 8, 16}}, pngIndexed: {1, []int{1, 2, 4, 8}},
		pngRGB: {3, []int{8, 16}}, pngGreyAlpha: {2, []int{8, 16}}, pngRGBA: {4, []int{8, 16}},
	}[p.color]
	if !slices.Contains(kind.depths, p.depth) {
		return fmt.Errorf("there is no color type %d of %d bits", p.color, p.depth)
	}
	if ihdr[10] != 0 || ihdr[11] != 0 || ihdr[12] > 1 {
		return errors.New("its method of compression, filtering or interlacing is unknown")
	}
	p.channels = kind.channels
	return p.chunks.end()
}

// pngChunks reads a PNG one chunk at a time.
type pngChunks struct {
	file *bufio.Reader
	name string
	left int // bytes of content
	crc  uint32
}

func (c *pngChunks) next() error {
	var head [8]byte
	if _, err := io.ReadFull(c.file, head[:]); err != nil {
		return cutShortIfEOF(err)
	}
	c.left, c.name, c.crc = int(binary.BigEndian.Uint32(head[:])), string(head[4:]), crc32.ChecksumIEEE(head[4:])
	return nil
}

// Read reads the chunk's content.
func (c *pngChunks) Read(p []byte) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	n, err := c.file.Read(p[:min(len(p), c.left)])
	c.left, c.crc = c.left-n, crc32.Update(c.crc, crc32.IEEETable, p[:n])
	return n, cutShortIfEOF(err)
}

// end reads the rest of the chunk, and checks all of it.
func (c *pngChunks) end() error {
	var crc [4]byte
	if c.left > 0 {
		if _, err := io.Copy(io.Discard, c); err != nil {
			return err
		}
	}
	if _, err := io.ReadFull(c.file, crc[:]); err != nil {
		return cutShortIfEOF(err)
	}
	if binary.BigEndian.Uint32(crc[:]) != c.crc {
		return errPNGChecksum
	}
	return nil
}

// content returns no more than limit bytes of a chunk, and ends it.
func (c *pngChunks) content(limit int) ([]byte, error) {
	data := make([]byte, min(c.left, limit))
	if _, err := io.ReadFull(c, data); err != nil {
		return nil, err
	}
	return data, c.end()
}

// skip passes a chunk that cannot change the texels. Tools that edit metadata leave
// wrong checksums, which viewers forgive.
func (c *pngChunks) skip() error {
	const ancillary = 0x20
	if err := c.end(); c.name[0]&ancillary == 0 || !errors.Is(err, errPNGChecksum) {
		return err
	}
	return nil
}

// finish checks the rest of the file, up to whatever follows its last chunk.
func (c *pngChunks) finish() error {
	for {
		if err := c.skip(); err != nil || c.name == "IEND" {
			return err
		}
		if err := c.next(); err != nil {
			return err
		}
	}
}

// pngData reads the IDAT chunks as one stream.
type pngData struct{ *pngChunks }

func (d pngData) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		switch {
		case d.name == "IEND":
			err = io.EOF
		case d.name == "IDAT" && d.left > 0:
			var more int
			more, err = d.pngChunks.Read(p[n:])
			n += more
		default:
			if err = d.skip(); err == nil {
				err = d.next()
			}
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		// What was read is dropped, so that a wrong checksum is named before the
		// nonsense that it would decode to.
		return 0, err
	}
	return n, err
}

func cutShortIfEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
