package gltf

import (
	"encoding/binary"
	"math"
	"slices"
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
)

// freeElements is how long an accessor with no view may be in any file. Past
// it, one may have no more elements than the file has bytes of data, so that a
// few bytes of JSON cannot ask for gigabytes.
const freeElements = 1 << 20

// array reads an accessor's elements in any order, so that many primitives can
// each take a few from a large one.
type array struct {
	data          []byte
	count, stride int
	width, size   int // components in an element, and bytes in a component
	component     Int
	normalized    bool
}

func (f *File) array(index Int) (*array, error) {
	if a := f.arrays[index]; a != nil {
		return a, nil
	}
	from, where := f.Accessors[index], Place("accessor", int(index), "")
	a := &array{
		count: int(from.Count), width: typeWidths[from.Type], size: componentSizes[from.ComponentType],
		component: from.ComponentType, normalized: from.Normalized,
	}
	switch {
	case a.count == 0:
		return a, nil
	case from.BufferView != nil:
		view, err := f.view(*from.BufferView)
		if err != nil {
			return nil, err
		}
		a.data, a.stride = view[from.ByteOffset:], max(int(f.BufferViews[*from.BufferView].ByteStride), a.width*a.size)
	case int64(a.count) > max(freeElements, f.loaded):
		return nil, errorf(where, "claims %d elements with no buffer view, and the limit for this file is %d", a.count, max(freeElements, f.loaded))
	default:
		a.data = make([]byte, a.width*a.size) // with no stride, every element is this one
	}
	if from.Sparse != nil && from.Sparse.Count > 0 {
		if err := f.applySparse(where, a, from.Sparse); err != nil {
			return nil, err
		}
	}
	f.arrays[index] = a
	return a, nil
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
	size, indexSize := a.width*a.size, componentSizes[s.Indices.ComponentType]
	dense := make([]byte, a.count*size)
	for i := range a.count {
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

// read puts element i at the start of out.
func (a *array) read(i int, out []float32) {
	for c := range a.width {
		b := a.data[i*a.stride+c*a.size:]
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
