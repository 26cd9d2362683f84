package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

var stageWords = map[cooked.ShaderStageMask]string{
	cooked.ShaderStageMaskVertex: "vert", cooked.ShaderStageMaskFragment: "frag", cooked.ShaderStageMaskCompute: "comp",
}

type shaderWorkspace struct{ exampleCopy }

// copyShaders has testdata/shaders at its root, and the example's in shaders/.
func copyShaders(t *testing.T) shaderWorkspace {
	t.Helper()
	for _, program := range []string{"glslangValidator", "spirv-cross", "spirv-val"} {
		testenv.Program(t, program)
	}
	w := exampleCopy{t.TempDir(), []string{"ABUILD_CACHE_DIR=" + t.TempDir()}}
	for from, to := range map[string]string{"testdata": w.dir, "examples": filepath.Join(w.dir, "shaders")} {
		if err := os.CopyFS(to, os.DirFS(testenv.Repo(from, "shaders"))); err != nil {
			t.Fatal(err)
		}
	}
	return shaderWorkspace{w}
}

func (w shaderWorkspace) output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), w.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return out
}

func (w shaderWorkspace) shader(t *testing.T, pak, name string) *cooked.Shader {
	t.Helper()
	s, err := cooked.ReadShader(w.output(t, "abuild", "pak", "cat", pak, name))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// peerRow is a resource, a variable or a member, as `spirv-cross --reflect` gives it.
type peerRow struct {
	Name, Type                     string
	Set, Binding, Offset, Location uint32
	Array                          []uint32
	ArrayStride                    uint32 `json:"array_stride"`
	MatrixStride                   uint32 `json:"matrix_stride"`
	RowMajor                       bool   `json:"row_major"`
}

type peerTypes map[string]struct{ Members []peerRow }

func (types peerTypes) layout(name string) (rows []string) {
	for _, m := range types[name].Members {
		kind := m.Type
		if strings.HasPrefix(kind, "_") {
			kind = fmt.Sprint(types.layout(kind))
		}
		slices.Reverse(m.Array)
		rows = append(rows, fmt.Sprint(m.Name, " ", kind, m.Array, m.Offset, m.ArrayStride, m.MatrixStride, m.RowMajor))
		slices.Reverse(m.Array)
	}
	return rows
}

func glslType(scalar cooked.ShaderScalar, rows, columns uint8) string {
	name := map[string]string{"f32": "float", "i32": "int", "u32": "uint"}[scalar.String()]
	switch {
	case columns > 1 && columns == rows:
		return fmt.Sprint("mat", columns)
	case columns > 1:
		return fmt.Sprintf("mat%dx%d", columns, rows)
	case rows > 1:
		return strings.TrimPrefix(fmt.Sprintf("%.1svec%d", name, rows), "f")
	}
	return name
}

func layoutOf(members []cooked.ShaderMember) (rows []string) {
	for _, m := range members {
		kind, counts, stride := glslType(m.Scalar, m.Rows, m.Columns), []uint32{}, uint32(0)
		if m.Members != nil {
			kind = fmt.Sprint(layoutOf(m.Members))
		}
		for _, a := range m.Arrays {
			counts, stride = append(counts, a.Count), max(stride, a.Stride)
		}
		rows = append(rows, fmt.Sprint(m.Name, " ", kind, counts, m.Offset, stride, m.MatrixStride, m.RowMajor))
	}
	return rows
}

// compareReflection holds one stage's reflection to spirv-cross's, and returns the
// types of the stage's inputs and outputs by location.
func compareReflection(t *testing.T, s *cooked.Shader, stage cooked.ShaderStageMask, reflected []byte) (inputs, outputs map[uint32]string) {
	t.Helper()
	var peer struct{ Types peerTypes }
	var lists map[string]json.RawMessage
	if json.Unmarshal(reflected, &peer) != nil || json.Unmarshal(reflected, &lists) != nil {
		t.Fatalf("spirv-cross printed %s", reflected)
	}
	rows := func(key string) (list []peerRow) {
		_ = json.Unmarshal(lists[key], &list) // It leaves out what is empty.
		return list
	}
	got, want := map[string][]string{}, map[string][]string{}
	for kind, key := range strings.Fields("ubos ssbos push_constants textures separate_images separate_samplers images") {
		for _, r := range rows(key) {
			want[fmt.Sprint(kind, r.Set, r.Binding)] = peer.Types.layout(r.Type)
		}
	}
	for _, r := range s.Resources {
		if r.Stages&stage != 0 {
			got[fmt.Sprint(int(r.Kind), r.Set, r.Binding)] = layoutOf(r.Members)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the resources differ from spirv-cross's: %s", diff)
	}
	located := func(key string, ours []cooked.ShaderVariable, isEnd bool) map[uint32]string {
		theirs, own := map[uint32]string{}, map[uint32]string{}
		for _, v := range rows(key) {
			theirs[v.Location] = v.Type
			if strings.HasPrefix(v.Type, "_") {
				theirs[v.Location] = "block"
			}
		}
		for _, v := range ours {
			own[v.Location] = glslType(v.Scalar, v.Rows, v.Columns)
		}
		if isEnd && !cmp.Equal(theirs, own) {
			t.Errorf("the %s are %v, and spirv-cross has %v", key, own, theirs)
		}
		return theirs
	}
	return located("inputs", s.Inputs, stage == s.Stages[0].Stage), located("outputs", s.Outputs, stage == s.Stages[len(s.Stages)-1].Stage)
}

func TestShadersAgreeWithOtherPrograms(t *testing.T) {
	t.Parallel()
	w := copyShaders(t)
	w.output(t, "abuild", "//...", "--platform=web")
	w.output(t, "abuild", "//...", "--platform=ios")
	for _, name := range strings.Fields("direct.hlsl layouts.comp mixed.vert old.fsh plain.frag structs.frag targets.frag web_frag.glsl " +
		"shaders/lit.frag shaders/lit.frag#variant/fog") {
		t.Run(name, func(t *testing.T) {
			pak := "all.pak"
			if strings.HasPrefix(name, "shaders/") {
				pak = "shaders/shaders.pak"
			}
			es, metal := w.shader(t, "abuild-out/web/"+pak, name), w.shader(t, "abuild-out/ios/"+pak, name)
			var texts []string
			var written map[uint32]string
			for i, stage := range es.Stages {
				file := "x." + stageWords[stage.Stage]
				w.output(t, "abuild", "export", "abuild-out/web/"+pak, name, "-o", file+".spv")
				w.output(t, "abuild", "export", "abuild-out/web/"+pak, name, "-o", file+".glsl")
				w.output(t, "spirv-val", "--target-env", "vulkan1.0", file+".spv")
				inputs, outputs := compareReflection(t, es, stage.Stage, w.output(t, "spirv-cross", file+".spv", "--reflect"))
				for at, kind := range inputs {
					if i > 0 && written[at] != kind {
						t.Errorf("location %d is written as %q and read as %s", at, written[at], kind)
					}
				}
				written, texts = outputs, append(texts, file+".glsl")
				checkSlots(t, stage, `(?m)^(layout.*)?(uniform|buffer) `, func(s cooked.ShaderSlot) string { return `(uniform|buffer) [\w ]*\b` + s.Name + `\b` })
				checkSlots(t, metal.Stages[i], `\[\[(buffer|texture)\(`, func(s cooked.ShaderSlot) string { return fmt.Sprintf(` %s \[\[\w+\(%d\)`, s.Name, s.Index) })
			}
			w.output(t, "glslangValidator", append(texts, "-l")...)
		})
	}
}

// checkSlots wants each slot in the text, and no fewer slots than declarations.
func checkSlots(t *testing.T, stage cooked.ShaderStage, declaration string, pattern func(cooked.ShaderSlot) string) {
	t.Helper()
	for _, slot := range stage.Slots {
		if !regexp.MustCompile(pattern(slot)).Match(stage.Text.Items) {
			t.Errorf("%+v is not in\n%s", slot, stage.Text.Items)
		}
	}
	if len(regexp.MustCompile(declaration).FindAll(stage.Text.Items, -1)) > len(stage.Slots) {
		t.Errorf("%+v are not all that is declared in\n%s", stage.Slots, stage.Text.Items)
	}
}

func TestShaderIncludesNestDeeply(t *testing.T) {
	t.Parallel()
	const depth = 300
	w := copyShaders(t)
	for i := range depth {
		// Each includes the next twice, and the first again.
		w.write(t, fmt.Sprintf("deep/%d.h", i), fmt.Appendf(nil,
			"#ifndef G%d\n#define G%[1]d\n#include \"%d.h\"\n#include <%[2]d.h>\n#include \"0.h\"\n#endif\n", i, i+1))
	}
	w.write(t, fmt.Sprintf("deep/%d.h", depth), []byte("#pragma once\nlayout(local_size_x = 7) in;"))
	w.write(t, "deep/a.comp", []byte("#include \"0.h\"\nvoid main() {}"))
	w.write(t, "deep/ASSETS", []byte(`pak(name = "deep", assets = ["a.comp"])`))
	w.output(t, "abuild", "//deep", "--platform=linux")
	if got := w.shader(t, "abuild-out/linux/deep/deep.pak", "deep/a.comp").WorkgroupSize; got != [3]uint32{7, 1, 1} {
		t.Errorf("the workgroup's size is %v", got)
	}
}
