package shader

import (
	"fmt"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/spirv"
)

// The limits of a stage's blocks. A struct counts each time that it is a member.
const (
	maxMembers = 1 << 16
	maxNesting = 32
)

type number struct {
	kind   spirv.Kind
	bits   uint32
	signed bool
}

var scalars = map[number]cooked.ShaderScalar{
	{spirv.Float, 16, false}: cooked.ShaderScalarF16, {spirv.Float, 32, false}: cooked.ShaderScalarF32, {spirv.Float, 64, false}: cooked.ShaderScalarF64,
	{spirv.Int, 8, true}: cooked.ShaderScalarI8, {spirv.Int, 8, false}: cooked.ShaderScalarU8,
	{spirv.Int, 16, true}: cooked.ShaderScalarI16, {spirv.Int, 16, false}: cooked.ShaderScalarU16,
	{spirv.Int, 32, true}: cooked.ShaderScalarI32, {spirv.Int, 32, false}: cooked.ShaderScalarU32,
	{spirv.Int, 64, true}: cooked.ShaderScalarI64, {spirv.Int, 64, false}: cooked.ShaderScalarU64,
}

// shapeOf describes a number, vector or matrix. Width is one number's bytes.
func shapeOf(t *spirv.Type) (scalar cooked.ShaderScalar, rows, columns uint8, width uint32) {
	rows, columns = 1, 1
	if t.Kind == spirv.Matrix {
		columns, t = uint8(t.Count), t.Element
	}
	if t.Kind == spirv.Vector {
		rows, t = uint8(t.Count), t.Element
	}
	if t.Kind == spirv.Pointer {
		return cooked.ShaderScalarU64, rows, columns, 8
	}
	return scalars[number{t.Kind, t.Count, t.Signed}], rows, columns, t.Count / 8
}

// members reflects a struct, and returns where its last member ends.
func (s *stage) members(t *spirv.Type, depth int) (list []cooked.ShaderMember, size uint32, err error) {
	if s.budget -= len(t.Members); s.budget < 0 || depth > maxNesting {
		return nil, 0, &cook.Problem{Input: s.source, Text: fmt.Sprintf("has blocks with over %d members, or structs over %d deep", maxMembers, maxNesting)}
	}
	for i, of := range t.Members {
		at := t.Member(i)
		m := cooked.ShaderMember{Name: s.Name(at), Offset: s.Value(at, spirv.Offset)}
		for ; of.Kind == spirv.Array || of.Kind == spirv.RuntimeArray; of = of.Element {
			m.Arrays = append(m.Arrays, cooked.ShaderArray{Count: of.Count, Stride: s.Value(of.Target, spirv.ArrayStride)})
		}
		var width uint32
		m.Scalar, m.Rows, m.Columns, width = shapeOf(of)
		switch of.Kind {
		case spirv.Struct:
			if m.Members, m.Size, err = s.members(of, depth+1); err != nil {
				return nil, 0, err
			}
		case spirv.SampledImage, spirv.Image, spirv.Sampler:
			return nil, 0, &cook.Problem{
				Input: s.source, Text: fmt.Sprintf("has the texture or sampler %s inside a struct, where Vulkan allows none", m.Name),
				Fix: "make it a uniform of its own",
			}
		case spirv.Matrix:
			m.RowMajor, m.MatrixStride = s.Has(at, spirv.RowMajor), s.Value(at, spirv.MatrixStride)
			if m.Size = m.MatrixStride * uint32(m.Columns); m.RowMajor {
				m.Size = m.MatrixStride * uint32(m.Rows)
			}
		default:
			m.Size = width * uint32(m.Rows)
		}
		if len(m.Arrays) > 0 {
			m.Size = m.Arrays[0].Count * m.Arrays[0].Stride
		}
		list, size = append(list, m), max(size, m.Offset+m.Size)
	}
	return list, size, nil
}

// describe reflects a variable, or returns nil if it is no resource.
func (s *stage) describe(v *spirv.Variable) (r *cooked.ShaderResource, err error) {
	if v.Storage != spirv.UniformConstant && v.Storage != spirv.Uniform && v.Storage != spirv.StorageBuffer && v.Storage != spirv.PushConstant {
		return nil, nil
	}
	t, count := v.Type.Base()
	r = &cooked.ShaderResource{Name: s.nameOf(v), Count: count, Set: s.Value(v.Target, spirv.DescriptorSet), Binding: s.Value(v.Target, spirv.Binding)}
	switch t.Kind {
	case spirv.Struct:
		r.Instance = s.Name(v.Target)
		r.Members, r.Size, err = s.members(t, 0)
		if v.Storage == spirv.PushConstant {
			r.Kind = cooked.ShaderResourceKindPushConstants
		} else if v.Storage == spirv.StorageBuffer || s.Has(t.Target, spirv.BufferBlock) {
			r.Kind = cooked.ShaderResourceKindStorageBuffer
		}
	case spirv.SampledImage:
		describeImage(r, t.Element)
		r.Kind = cooked.ShaderResourceKindSampledTexture
	case spirv.Image:
		describeImage(r, t)
	case spirv.Sampler:
		r.Kind = cooked.ShaderResourceKindSampler
	case spirv.AccelerationStructure:
		r.Kind = cooked.ShaderResourceKindAccelerationStructure
	default:
		return nil, nil
	}
	r.Flags |= flagIf(s.throughout(v, t, spirv.NonWritable), cooked.ShaderResourceFlagsReadOnly) |
		flagIf(s.throughout(v, t, spirv.NonReadable), cooked.ShaderResourceFlagsWriteOnly)
	return r, err
}

// throughout reports whether a variable has a decoration, or all its members do.
func (s *stage) throughout(v *spirv.Variable, t *spirv.Type, d spirv.Decoration) bool {
	all := len(t.Members) > 0
	for i := range t.Members {
		all = all && s.Has(t.Member(i), d)
	}
	return all || s.Has(v.Target, d)
}

func flagIf(on bool, flag cooked.ShaderResourceFlags) cooked.ShaderResourceFlags {
	if on {
		return flag
	}
	return 0
}

func describeImage(r *cooked.ShaderResource, t *spirv.Type) {
	if t.Kind != spirv.Image {
		return
	}
	r.Kind, r.Dimension = cooked.ShaderResourceKindTexture, cooked.ShaderDimension(t.Dim+1)
	if t.Dim >= uint32(cooked.ShaderDimensionBuffer) {
		r.Kind, r.Dimension = cooked.ShaderResourceKindInputAttachment, cooked.ShaderDimensionD2
	} else if t.Storage {
		r.Kind = cooked.ShaderResourceKindStorageImage
	}
	r.Scalar, _, _, _ = shapeOf(t.Element)
	r.Flags = flagIf(t.Arrayed, cooked.ShaderResourceFlagsLayered) | flagIf(t.Depth, cooked.ShaderResourceFlagsShadow) |
		flagIf(t.Multisampled, cooked.ShaderResourceFlagsMultisampled)
}
