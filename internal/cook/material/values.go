package material

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
)

// writer puts values into one block. Each method takes an offset in it, and the
// value's path for messages.
type writer struct {
	*checker
	data []byte
}

func (w *writer) wrong(path string, value any, fix, want string) {
	shown, _ := json.Marshal(value)
	is := fmt.Sprintf("%.60s", shown)
	switch v := value.(type) {
	case nil:
		is = "None"
	case bool:
		is = strings.ToUpper(is[:1]) + is[1:]
	case []any:
		is = fmt.Sprintf("a list of %d", len(v))
	}
	w.fail(fix, "params: %s is %s, and the shader wants %s", path, is, want)
}

func (w *writer) members(at int64, members []cooked.ShaderMember, values map[string]any, prefix string) {
	for i := range members {
		m := &members[i]
		if value := values[m.Name]; value != nil {
			w.array(at+int64(m.Offset), m, m.Arrays, value, prefix+m.Name)
		} else if !strings.HasPrefix(m.Name, "_") && !strings.HasPrefix(m.Name, "pad") {
			w.unset = append(w.unset, prefix+m.Name)
		}
	}
}

func (w *writer) array(at int64, m *cooked.ShaderMember, arrays []cooked.ShaderArray, value any, path string) {
	if len(arrays) == 0 {
		w.element(at, m, value, path)
		return
	}
	items, ok := value.([]any)
	if !ok || len(items) != int(arrays[0].Count) {
		w.wrong(path, value, "give None for an element that is to be zeros", fmt.Sprintf("an array of %d", arrays[0].Count))
		return
	}
	for i, item := range items {
		if item != nil {
			w.array(at+int64(i)*int64(arrays[0].Stride), m, arrays[1:], item, fmt.Sprintf("%s[%d]", path, i))
		}
	}
}

func (w *writer) element(at int64, m *cooked.ShaderMember, value any, path string) {
	switch {
	case m.Scalar == cooked.ShaderScalarNone:
		names := memberNames(m.Members)
		values, ok := value.(map[string]any)
		if !ok {
			w.wrong(path, value, "give a dict of "+listed(names), "a struct")
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if !slices.Contains(names, key) {
				w.fail(suggest(key, names), "params: %s has no member %q", path, key)
			}
		}
		w.members(at, m.Members, values, path+".")
	case m.Columns > 1:
		w.matrix(at, m, value, path)
	case m.Rows > 1:
		w.vector(at, scalars[m.Scalar].size, m, value, path)
	default:
		w.scalar(at, m.Scalar, value, path)
	}
}

func (w *writer) vector(at, stride int64, m *cooked.ShaderMember, value any, path string) {
	items, ok := value.([]any)
	if !ok || len(items) != int(m.Rows) {
		w.wrong(path, value, fmt.Sprintf("give a list of %d numbers", m.Rows), fmt.Sprintf("a vector of %d %s", m.Rows, m.Scalar))
		return
	}
	for i, item := range items {
		w.scalar(at+int64(i)*stride, m.Scalar, item, fmt.Sprintf("%s[%d]", path, i))
	}
}

// matrix takes the order of its constructor in either language, however it is stored.
func (w *writer) matrix(at int64, m *cooked.ShaderMember, value any, path string) {
	columns, _ := value.([]any)
	if flat := columns; len(flat) == int(m.Rows)*int(m.Columns) && m.Rows > 0 {
		columns = nil
		for column := range slices.Chunk(flat, int(m.Rows)) {
			columns = append(columns, column)
		}
	}
	if len(columns) != int(m.Columns) {
		fix := fmt.Sprintf("give %d lists of %d numbers, or all %d in one", m.Columns, m.Rows, int(m.Columns)*int(m.Rows))
		w.wrong(path, value, fix, fmt.Sprintf("a matrix of %d by %d", m.Columns, m.Rows))
		return
	}
	across, down := int64(m.MatrixStride), scalars[m.Scalar].size
	if m.RowMajor {
		across, down = down, across
	}
	for i, column := range columns {
		w.vector(at+int64(i)*across, down, m, column, fmt.Sprintf("%s[%d]", path, i))
	}
}

var scalars = map[cooked.ShaderScalar]struct {
	size          int64
	float, signed bool
}{
	cooked.ShaderScalarF16: {2, true, true}, cooked.ShaderScalarF32: {4, true, true}, cooked.ShaderScalarF64: {8, true, true},
	cooked.ShaderScalarI8: {1, false, true}, cooked.ShaderScalarI16: {2, false, true},
	cooked.ShaderScalarI32: {4, false, true}, cooked.ShaderScalarI64: {8, false, true},
	cooked.ShaderScalarU8: {size: 1}, cooked.ShaderScalarU16: {size: 2}, cooked.ShaderScalarU32: {size: 4}, cooked.ShaderScalarU64: {size: 8},
}

func (w *writer) scalar(at int64, scalar cooked.ShaderScalar, value any, path string) {
	kind := scalars[scalar]
	number, _ := value.(json.Number)
	var bits uint64
	var ok bool
	if truth, isBool := value.(bool); isBool && !kind.float {
		if ok = true; truth { // SPIR-V keeps a bool in a block as an integer.
			bits = 1
		}
	} else if kind.float {
		bits, ok = floatBits(string(number), kind.size)
	} else {
		bits, ok = integerBits(string(number), kind.size, kind.signed)
	}
	switch {
	case !ok && kind.float:
		w.wrong(path, value, "", "a number that fits an "+scalar.String())
	case !ok:
		w.wrong(path, value, "", "a whole number that fits "+scalar.String())
	case at+kind.size > int64(len(w.data)):
		w.fail("", "shader: its reflection puts %s outside its block", path)
	default:
		to := w.data[at : at+kind.size]
		if copy(to, binary.LittleEndian.AppendUint64(nil, bits)); w.bigEndian {
			slices.Reverse(to)
		}
	}
}

func integerBits(text string, size int64, signed bool) (uint64, bool) {
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return 0, false
	}
	if signed {
		n, err := strconv.ParseInt(exact.RatString(), 10, int(8*size))
		return uint64(n), err == nil
	}
	n, err := strconv.ParseUint(exact.RatString(), 10, int(8*size))
	return n, err == nil
}

func floatBits(text string, size int64) (uint64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	switch size {
	case 8:
		return math.Float64bits(x), err == nil
	case 4:
		return uint64(math.Float32bits(float32(x))), err == nil && !math.IsInf(float64(float32(x)), 0)
	}
	// A half counts steps of 2^-24, which double with each exponent from 2^-14 on.
	_, exponent := math.Frexp(max(math.Abs(x), 0x1p-14))
	half := uint64(exponent+13)<<10 + uint64(math.RoundToEven(math.Ldexp(math.Abs(x), 11-exponent)))
	return half | math.Float64bits(x)>>63<<15, err == nil && half < 0x7c00
}
