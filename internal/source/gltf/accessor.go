package gltf

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
)

// The component types.
const (
	int8Type    = 5120
	uint8Type   = 5121
	int16Type   = 5122
	uint16Type  = 5123
	uint32Type  = 5125
	float32Type = 5126
)

var (
	componentSizes = map[Int]int{int8Type: 1, uint8Type: 1, int16Type: 2, uint16Type: 2, uint32Type: 4, float32Type: 4}
	typeWidths     = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
	matrixRows     = map[string]int{"MAT2": 2, "MAT3": 3, "MAT4": 4}
)

// freeElements is how long an accessor with no view may be in any file. Past
// it, one may have no more elements than the file has bytes of data, so that a
// few bytes of JSON cannot ask for gigabytes.
const freeElements = 1 << 20

// Accessors may be shared, and sparse ones grow, so a file's size does not bound
// what it decodes to. These do.
const (
	freeNumbers    = 1 << 25
	numbersPerByte = 256
)

// spend counts numbers that are about to be decoded.
func (f *File) spend(where string, numbers int64) error {
	f.spent += numbers
	if limit := freeNumbers + numbersPerByte*f.loaded; f.spent > limit {
		return &cook.Problem{
			Where: where,
			Text:  fmt.Sprintf("the file decodes to %d numbers or more, and the limit for its size is %d", f.spent, limit),
			Fix:   "split it into several files",
		}
	}
	return nil
}

// array reads an accessor's elements in any order, so that many primitives can
// each take a few from a large one.
type array struct {
	data          []byte
	count, stride int
	width, size   int // components in an element, and bytes in a component
	rows, column  int // components in a column, and bytes from one column to the next
	component     Int
	normalized    bool
}

// layout returns an accessor's array, less its data. Each column of a matrix
// starts at a multiple of four bytes.
func (from *Accessor) layout() array {
	a := array{
		count: int(from.Count), width: typeWidths[from.Type], size: componentSizes[from.ComponentType],
		component: from.ComponentType, normalized: from.Normalized,
	}
	a.rows, a.column = max(a.width, 1), a.width*a.size
	if rows := matrixRows[from.Type]; rows > 0 {
		a.rows, a.column = rows, (rows*a.size+3)&^3
	}
	return a
}

// bytes is the size of an element.
func (a *array) bytes() int { return a.width / a.rows * a.column }

// checkCount refuses an accessor whose count no data stands behind.
func (f *File) checkCount(index Int) error {
	a, limit := &f.Accessors[index], max(freeElements, f.loaded)
	if a.BufferView == nil && int64(a.Count) > limit {
		return errorf(Place("accessor", int(index), ""), "claims %d elements with no buffer view, and the limit for this file is %d", a.Count, limit)
	}
	if a.BufferView == nil {
		return nil
	}
	// A view's size is only a claim until its buffer is found, or its stream decoded.
	if v := &f.BufferViews[*a.BufferView]; v.compressed() != nil || f.sources[v.Buffer] == nil {
		_, err := f.view(*a.BufferView)
		return err
	}
	return nil
}

func (f *File) array(index Int) (*array, error) {
	if a := f.arrays[index]; a != nil {
		return a, nil
	}
	from, where := f.Accessors[index], Place("accessor", int(index), "")
	a := new(from.layout())
	switch {
	case a.count == 0:
		return a, nil
	case from.BufferView != nil:
		view, err := f.view(*from.BufferView)
		if err != nil {
			return nil, err
		}
		a.data, a.stride = view[from.ByteOffset:], max(int(f.BufferViews[*from.BufferView].ByteStride), a.bytes())
	default:
		if err := f.checkCount(index); err != nil {
			return nil, err
		}
		a.data = make([]byte, a.bytes()) // with no stride, every element is this one
	}
	if from.Sparse != nil && from.Sparse.Count > 0 {
		if err := f.applySparse(where, a, from.Sparse); err != nil {
			return nil, err
		}
	}
	f.arrays[index] = a
	return a, nil
}

// Floats returns every component of an accessor, with matrices column by column
// and normalized integers converted. They may not be finite.
func (f *File) Floats(accessor Int) ([]float32, error) {
	a, err := f.array(accessor)
	if err != nil {
		return nil, err
	}
	if err := f.spend(Place("accessor", int(accessor), ""), int64(a.count*a.width)); err != nil {
		return nil, err
	}
	out := make([]float32, a.count*a.width)
	a.gather(out, a.width, nil)
	return out, nil
}

func (f *File) applySparse(where string, a *array, s *Sparse) error {
	indexView, err := f.view(s.Indices.BufferView)
	if err != nil {
		return err
	}
	values, err := f.view(s.Values.BufferView)
	if err != nil {
		return err
	}
	if err := f.spend(where, int64(a.count*a.width)); err != nil {
		return err
	}
	size, indexSize := a.bytes(), componentSizes[s.Indices.ComponentType]
	dense := make([]byte, a.count*size)
	for i := 0; i < a.count && a.stride > 0; i++ {
		copy(dense[i*size:][:size], a.data[i*a.stride:])
	}
	indices := array{data: indexView[s.Indices.ByteOffset:], stride: indexSize, size: indexSize}
	values = values[s.Values.ByteOffset:]
	for i := range int(s.Count) {
		at := int(indices.index(i))
		if at >= a.count {
			return errorf(where, "sparse index %d is out of range: there are %d elements", at, a.count)
		}
		copy(dense[at*size:][:size], values[i*size:])
	}
	a.data, a.stride = dense, size
	return nil
}

// InverseBind returns the matrix, column by column, from a skinned mesh's space
// to that of one of the skin's joints.
func (f *File) InverseBind(skin, joint int) ([]float32, error) {
	m := []float32{0: 1, 5: 1, 10: 1, 15: 1}
	if index := f.Skins[skin].InverseBindMatrices; index != nil {
		a, err := f.array(*index)
		if err != nil {
			return nil, err
		}
		a.read(joint, m)
	}
	if slices.ContainsFunc(m, func(v float32) bool { return !Finite(v) }) {
		return nil, errorf(Place("skin", skin, ""), "the matrix of joint %d is not finite", joint)
	}
	return m, nil
}

func (a *array) index(i int) uint32 {
	b := a.data[i*a.stride:]
	switch a.size {
	case 1:
		return uint32(b[0])
	case 2:
		return uint32(binary.LittleEndian.Uint16(b))
	}
	return binary.LittleEndian.Uint32(b)
}

// indices fills out from the first elements.
func (a *array) indices(out []uint32) {
	switch data := a.data; {
	case a.size == 4 && a.stride == 4:
		for i := range out {
			out[i] = binary.LittleEndian.Uint32(data[4*i:])
		}
	case a.size == 2 && a.stride == 2:
		for i := range out {
			out[i] = uint32(binary.LittleEndian.Uint16(data[2*i:]))
		}
	default:
		for i := range out {
			out[i] = a.index(i)
		}
	}
}

// gather puts the picked elements, or all for nil, width apart in out.
func (a *array) gather(out []float32, width int, picked []uint32) {
	floats, data := a.component == float32Type, a.data
	if floats && picked == nil && width == a.width && a.stride == 4*width {
		for i := range out {
			out[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		return
	}
	for i := range len(out) / width {
		from, to := i, out[i*width:][:a.width]
		if picked != nil {
			from = int(picked[i])
		}
		if !floats {
			a.read(from, to)
			continue
		}
		element := data[from*a.stride:]
		for c := range to {
			to[c] = math.Float32frombits(binary.LittleEndian.Uint32(element[4*c:]))
		}
	}
}

// read puts element i at the start of out.
func (a *array) read(i int, out []float32) {
	column, row := i*a.stride, 0
	for c := range a.width {
		b := a.data[column+row*a.size:]
		if row++; row == a.rows {
			column, row = column+a.column, 0
		}
		var v, one float32
		switch a.component {
		case float32Type:
			out[c] = math.Float32frombits(binary.LittleEndian.Uint32(b))
			continue
		case int8Type:
			v, one = float32(int8(b[0])), math.MaxInt8
		case uint8Type:
			v, one = float32(b[0]), math.MaxUint8
		case int16Type:
			v, one = float32(int16(binary.LittleEndian.Uint16(b))), math.MaxInt16
		case uint16Type:
			v, one = float32(binary.LittleEndian.Uint16(b)), math.MaxUint16
		default:
			v, one = float32(binary.LittleEndian.Uint32(b)), math.MaxUint32
		}
		if a.normalized {
			v = max(v/one, -1)
		}
		out[c] = v
	}
}
