package image

import (
	"bufio"
	"errors"
	"io"
)

// scanlines unpacks a Radiance file. Each scanline is either four run-length
// planes, or whole texels among which there may be repeat marks.
type scanlines struct {
	file *bufio.Reader
	last [4]byte // the texel that a mark repeats
}

var errRunPastScanline = errors.New("a run goes past the end of its scanline")

// startsPlanes recognizes the first four bytes of a scanline in planes. No texel
// looks like them, since a texel's largest mantissa is at least 128.
func startsPlanes(head []byte, length int) bool {
	return head[0] == 2 && head[1] == 2 && int(head[2])<<8|int(head[3]) == length
}

// read fills line with the next scanline's four planes, one after another.
func (s *scanlines) read(line []byte) error {
	length := len(line) / 4
	head, err := s.file.Peek(4)
	switch {
	case err != nil:
		return err
	case startsPlanes(head, length):
		_, _ = s.file.Discard(4)
	case head[0] == 2 && head[1] == 2 && head[2] < 128 && length >= 8 && length < 1<<15:
		return errors.New("a scanline's length is not the one in the header")
	default:
		return s.readTexels(line)
	}
	for c := range s.last {
		plane := line[c*length:][:length]
		if err := s.readPlane(plane); err != nil {
			return err
		}
		s.last[c] = plane[length-1]
	}
	return nil
}

func (s *scanlines) readPlane(plane []byte) error {
	for len(plane) > 0 {
		code, err := s.file.ReadByte()
		if err != nil {
			return err
		}
		n := int(code)
		if code > 128 {
			n -= 128
		}
		switch {
		case n > len(plane):
			return errRunPastScanline
		case code > 128:
			var value byte
			value, err = s.file.ReadByte()
			for i := range plane[:n] {
				plane[i] = value
			}
		default:
			_, err = io.ReadFull(s.file, plane[:n])
		}
		if err != nil {
			return err
		}
		plane = plane[n:]
	}
	return nil
}

// readTexels takes (1, 1, 1, n) as n repeats. Marks in a row are the bytes of one
// count, lowest first.
func (s *scanlines) readTexels(line []byte) error {
	r, g, b, e := splitPlanes(line)
	for x, shift := 0, 0; x < len(e); {
		texel, err := s.file.Peek(4)
		if err != nil {
			return err
		}
		n := 1
		if texel[0] == 1 && texel[1] == 1 && texel[2] == 1 {
			n, shift = int(texel[3])<<shift, min(shift+8, 16)
		} else {
			s.last, shift = [4]byte(texel), 0
		}
		if n > len(e)-x {
			return errRunPastScanline
		}
		for end := x + n; x < end; x++ {
			r[x], g[x], b[x], e[x] = s.last[0], s.last[1], s.last[2], s.last[3]
		}
		_, _ = s.file.Discard(4)
	}
	return nil
}
