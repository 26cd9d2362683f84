package spirv

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"
)

// layouts is what `glslangValidator -V` made of the repository's testdata/shaders/layouts.comp.
func layouts(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/layouts.spv")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestChangesSurviveEitherByteOrder(t *testing.T) {
	m, err := Parse(layouts(t))
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(m.Variables, func(v *Variable) bool { return m.Name(v.Target) == "before" })
	v := m.Variables[i].Target
	m.Rename(v, "a longer name.16")
	m.Set(v, Binding, 9)
	swapped, _ := binary.Append(nil, binary.BigEndian, m.Words())
	if m, err = Parse(swapped); err != nil {
		t.Fatal(err)
	}
	if m.Name(v) != "a longer name.16" || m.Value(v, Binding) != 9 || m.Value(v, DescriptorSet) != 1 || m.WorkgroupSize != [3]uint32{8, 4, 1} {
		t.Errorf("got %q at %d.%d, in groups of %v", m.Name(v), m.Value(v, DescriptorSet), m.Value(v, Binding), m.WorkgroupSize)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(layouts(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		for _, v := range m.Variables {
			base, _ := v.Type.Base()
			m.Rename(base.Member(0), "x")
		}
		again, _ := binary.Append(nil, binary.LittleEndian, m.Words())
		if _, err := Parse(again); err != nil {
			t.Errorf("what was written does not parse: %v", err)
		}
	})
}
