//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

func TestMaterialScripts(t *testing.T) {
	testenv.Program(t, "glslangValidator")
	testenv.NodeModule(t, "gltf-validator")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/materials",
		Setup: func(env *testscript.Env) error {
			env.Setenv("CASES", testenv.Repo("testdata"))
			env.Setenv("ABUILD_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"validglb": func(s *testscript.TestScript, _ bool, args []string) {
				if faults := testenv.GLBErrors(t, []byte(s.ReadFile(args[0]))); len(faults) > 0 {
					s.Fatalf("%q", faults)
				}
			},
			"replace": func(s *testscript.TestScript, _ bool, args []string) {
				text := s.ReadFile(args[0])
				if !strings.Contains(text, args[1]) {
					s.Fatalf("%s has no %q", args[0], args[1])
				}
				s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
			},
		},
	})
}

// crossTypes are the structs that `spirv-cross --reflect` prints.
type crossTypes map[string]struct {
	Name    string
	Members []crossMember
}

type crossMember struct {
	Name, Type   string
	Offset       int
	Array        []int // innermost first
	ArrayStride  int   `json:"array_stride"` // of the outermost
	MatrixStride int   `json:"matrix_stride"`
	RowMajor     bool  `json:"row_major"`
}

// invent returns a value for a member, in which each number is new, and calls put
// with the offset and the bits of each.
func (types crossTypes) invent(m crossMember, at int, put func(at int, float bool) any) any {
	var items []any
	if last := len(m.Array) - 1; last >= 0 {
		inner := m
		if inner.Array = m.Array[:last]; last > 0 {
			inner.ArrayStride /= m.Array[last-1]
		}
		for i := range m.Array[last] {
			items = append(items, types.invent(inner, at+i*m.ArrayStride, put))
		}
		return items
	}
	if record, ok := types[m.Type]; ok {
		values := map[string]any{}
		for _, member := range record.Members {
			values[member.Name] = types.invent(member, at+member.Offset, put)
		}
		return values
	}
	columns, rows, across, down := 1, int(m.Type[len(m.Type)-1]-'0'), m.MatrixStride, 4
	if rows > 4 {
		return put(at, m.Type == "float")
	} else if strings.HasPrefix(m.Type, "mat") {
		columns = int(m.Type[3] - '0')
	}
	if m.RowMajor {
		across, down = down, across
	}
	for i := range columns * rows {
		items = append(items, put(at+i/rows*across+i%rows*down, m.Type[0] == 'm' || m.Type[0] == 'v'))
	}
	return items
}

// The layout comes from glslang and spirv-cross alone, and none of it from our reflection.
func TestMaterialBlockIsAsSpirvCrossReflectsIt(t *testing.T) {
	w := newTrial(t, `
-- all.frag --
#version 450
struct Lamp { vec3 color; float range; vec2 cone[2]; };
layout(binding = 0) uniform Material {
    float a; vec3 b; int c; vec2 d; bool e; uvec3 f; float g[3]; mat3 h; mat4 i; mat2x3 j;
    layout(row_major) mat3x2 k; layout(row_major) mat2x4 l[2]; Lamp lamp; Lamp lamps[2]; ivec2 grid[2][3];
    layout(offset = 1024) float last;
};
layout(location = 0) out vec4 color;
void main() { color = vec4(a); }
`)
	output(t, "glslangValidator", "-V", w.path("all.frag"), "-o", w.path("all.spv"))
	var reflection struct {
		Types crossTypes
		Ubos  []crossMember
	}
	w.must(json.Unmarshal(output(t, "spirv-cross", w.path("all.spv"), "--reflect"), &reflection))
	for endian, order := range map[string]binary.ByteOrder{"little": binary.LittleEndian, "big": binary.BigEndian} {
		want, count := make([]byte, 1040), 0
		params, err := json.Marshal(reflection.Types.invent(reflection.Ubos[0], 0, func(at int, float bool) any {
			if count++; float {
				order.PutUint32(want[at:], math.Float32bits(-0.5-float32(count)))
				return -0.5 - float32(count)
			}
			order.PutUint32(want[at:], uint32(count))
			return count
		}))
		w.must(err)
		w.write("ASSETS", `platform(name = "p", base = "linux", endian = "`+endian+`")
material(name = "m", shader = "all.frag", params = `+string(params)+")\n")
		w.build("//:m", "--platform=//:p")
		m, err := cooked.ReadMaterial([]byte(w.read("abuild-out/p/m.mat")))
		w.must(err)
		if count != 104 || len(m.Blocks) != 1 || !bytes.Equal(m.Blocks[0].Data.Items, want) {
			t.Errorf("%s, %d numbers:\ngot  %v\nwant %v", endian, count, m.Blocks, want)
		}
	}
}
