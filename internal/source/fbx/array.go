package fbx

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
)

// maxElements bounds an array that is decoded. Those of meshes never are.
const maxElements = 1 << 22

// array is a list of numbers that waits to be decoded.
type array struct {
	kind     byte // a binary file's letter for the type, or 0 for text
	count    uint64
	deflated bool
	data     []byte
}

func (a array) decode() (values []float64, err error) {
	if a.kind == 0 {
		return decodeText(a.data)
	}
	if a.count > maxElements {
		return nil, fmt.Errorf("it has %d elements, and the limit is %d", a.count, maxElements)
	}
	size := map[byte]int{'b': 1, 'c': 1, 'i': 4, 'f': 4, 'l': 8, 'd': 8}[a.kind]
	data, want := a.data, int(a.count)*size
	if a.deflated {
		z, err := zlib.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		if data, err = io.ReadAll(io.LimitReader(z, int64(want))); err != nil {
			return nil, err
		}
	}
	if len(data) < want {
		return nil, errors.New("it is cut short")
	}
	values = make([]float64, a.count)
	for i := range values {
		switch element := data[i*size:]; a.kind {
		case 'i':
			values[i] = float64(int32(le.Uint32(element)))
		case 'l':
			values[i] = float64(int64(le.Uint64(element)))
		case 'f':
			values[i] = float64(math.Float32frombits(le.Uint32(element)))
		case 'd':
			values[i] = math.Float64frombits(le.Uint64(element))
		default:
			values[i] = float64(element[0])
		}
	}
	return values, nil
}

func decodeText(text []byte) (values []float64, err error) {
	_, text, _ = bytes.Cut(text, []byte("a:"))
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r <= ' ' }) {
		v, err := strconv.ParseFloat(string(word), 64)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a number", word)
		}
		values = append(values, v)
	}
	return values, nil
}
