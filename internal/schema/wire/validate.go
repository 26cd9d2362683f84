package wire

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/abuild/abuild/internal/schema"
)

// Validate checks that data is an asset of type t in which every pointer stays
// in bounds and every value is one that the schema allows. It reads no bulk
// data, and takes time in proportion to the rest.
func Validate(data []byte, t *schema.Type) error {
	_, err := validated(data, t)
	return err
}

func validated(data []byte, t *schema.Type) (*image, error) {
	m, err := open(data, t)
	if err != nil {
		return nil, err
	}
	v := validator{image: m, budget: int64(len(data))}
	if err := v.value(t, rootPlace, 0); err != nil {
		return nil, fmt.Errorf("damaged %s: %w", schema.Snake(t.Name), err)
	}
	return m, nil
}

type validator struct {
	*image
	// budget is the bytes that pointers may yet lead to. Pointing forward ends
	// the walk, but without this, shared targets could make it exponential.
	budget int64
}

func (v *validator) value(t *schema.Type, at place, depth int) error {
	switch {
	case t.Plain:
		return nil
	case t.Kind == schema.Struct:
		for _, f := range t.Fields {
			if err := v.value(f.Type, at.plus(f.Offset), depth); err != nil {
				return inside("."+f.Name, err)
			}
		}
		return nil
	case t.Kind == schema.Union:
		tag := v.uint(at, 4)
		if tag == 0 {
			return nil
		} else if tag > uint64(len(t.Fields)) {
			return fmt.Errorf("%s has no member %d", t.Name, tag)
		}
		f := t.Fields[tag-1]
		return inside("."+f.Name, v.value(f.Type, at.plus(f.Offset), depth))
	case t.Kind == schema.Array:
		return v.items(t.Elem, at, t.Len, depth)
	case t.IsPointer():
		return v.pointer(t, at, depth)
	}
	return checkScalar(t, v.uint(at, t.Size))
}

func (v *validator) items(t *schema.Type, at place, count, depth int) error {
	for i := 0; i < count && !t.Plain; i++ {
		if err := v.value(t, at.plus(i*t.Size), depth); err != nil {
			return inside(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

var errTooDeep = fmt.Errorf("lies more than %d pointers deep", schema.MaxDepth)

func (v *validator) pointer(t *schema.Type, at place, depth int) error {
	to, count := v.follow(t, at)
	size := targetSize(t, count)
	switch {
	case t.Kind == schema.Box && count != 1, t.Kind == schema.Optional && count > 1:
		return fmt.Errorf("has a count of %d", count)
	case count == 0 && v.uint(at, 4) == 0:
		return nil
	case count == 0:
		return errors.New("is empty but has an offset")
	case t.Section == schema.Static && to.offset < at.offset+schema.PointerSize:
		return errors.New("does not point forward")
	case to.offset+size > v.end[to.section]:
		return fmt.Errorf("runs past the end of the %s section", to.section)
	case to.offset%int64(t.TargetAlign()) != 0:
		return errors.New("is misaligned")
	case size > v.budget:
		return errors.New("overlaps other data")
	case depth == schema.MaxDepth:
		return errTooDeep
	case t.Kind == schema.String && v.data[to.offset+count] != 0:
		return errors.New("does not end in a NUL")
	}
	v.budget -= size
	return v.items(t.Elem, to, int(count), depth+1)
}

// targetSize is the bytes that a pointer with a count over 0 leads to.
func targetSize(t *schema.Type, count int64) int64 {
	if t.Kind == schema.String {
		return count + 1
	}
	return count * int64(t.Elem.Size)
}

// number reads a scalar's bits in each way that its type might mean them.
func number(t *schema.Type, bits uint64) schema.Literal {
	shift := 64 - 8*t.Size
	n := schema.Literal{Uint: bits, Int: int64(bits<<shift) >> shift, Float: math.Float64frombits(bits)}
	if t.Size == 4 {
		n.Float = float64(math.Float32frombits(uint32(bits)))
	}
	return n
}

// checkScalar serves the writer too, so that it writes nothing that is refused.
func checkScalar(t *schema.Type, bits uint64) error {
	switch {
	case t.Kind == schema.Bool && bits > 1:
		return fmt.Errorf("%d is not a bool", bits)
	case t.Kind == schema.Enum && t.NameOf(bits) == "", t.Kind == schema.Flags && bits&^t.Mask() != 0:
		return fmt.Errorf("%d is not a value of %s", bits, t.Name)
	case t.Range != nil:
		if n := number(t, bits); !t.InRange(&n) {
			return fmt.Errorf("%s is not from %s to %s", appendNumber(nil, t, bits), t.Range.Min.Text, t.Range.Max.Text)
		}
	}
	return nil
}

// pathError names the value at fault, as in "mips[2].width".
type pathError struct {
	path string
	err  error
}

func (e *pathError) Error() string { return strings.TrimPrefix(e.path, ".") + ": " + e.err.Error() }

func (e *pathError) Unwrap() error { return e.err }

func inside(step string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*pathError](err); ok {
		return &pathError{step + e.path, e.err}
	}
	return &pathError{step, err}
}
