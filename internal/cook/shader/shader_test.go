package shader

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/glsl"
)

func TestOptionsCannotLeaveTheirLine(t *testing.T) {
	for options, want := range map[string]string{
		`{"defines": {"-o x": "1"}}`:                  `"-o x" is not the name of a macro`,
		`{"defines": {"A": "1\n#error"}}`:             "the value of A is not one line",
		`{"defines": {"A": "1\\"}, "variant": "fog"}`: "variants: fog: the value of A",
		`{"entry": "--help"}`:                         "is not the name of a function",
		`{"includes": [{"<a": 1}]}`:                   "not among the inputs",
	} {
		if _, err := prepareText([]byte(options), cook.Platform{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", options, err, want)
		}
	}
}

func TestStageIsToldByCode(t *testing.T) {
	for source, want := range map[string]string{
		"out vec3 n;\nvoid main() { gl_Position = p; }":                                    "vertex",
		"layout(location = 0) out vec4 color;\nvoid main() {}":                             "fragment",
		"layout(local_size_x = 8) in;\nvoid main() {}":                                     "compute",
		"void main() { gl_Position = p; EmitVertex(); }":                                   "geometry",
		"float4 main(float4 p : POSITION) : SV_Position { return p; }":                     "vertex",
		"float4 main(float4 p : SV_Position) : SV_TARGET0 { return p; }":                   "fragment",
		"V VSMain(V v) { return v; }\nfloat4 PSMain(V v) : SV_Target { return 1; }":        "vertex fragment",
		"#ifdef ABUILD_VERTEX\nvoid main() {}\n#else\nvoid main() { discard; }\n#endif":    "vertex fragment",
		"#if A\nvoid main() { gl_Position = p; }\n#else\nvoid main() { discard; }\n#endif": "",
		"void f(out vec4 color) {}\nout vec4 shared_by_all;":                               "",
		"void main() {} // gl_Position":                                                    "",
	} {
		file, _ := glsl.Read([]byte(source), 0)
		if got := strings.Join(guessStages(file.Text()), " "); got != want {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
}

func TestLogPointsAtSources(t *testing.T) {
	errs, warnings := readLog("WARNING: out/a b.txt:1: 'k' : odd\nERROR: out/a b.txt:2: '\xc3' : unexpected token\n"+
		"ERROR: out/a b.txt:2: '' : compilation terminated\nERROR: Linking fragment stage: Missing entry point: Each stage requires one\n",
		[]origin{{0, 7}, {2, 9}}, 4)
	if len(warnings) != 1 || warnings[0].Input != 4 || warnings[0].Error() != "line 7: 'k': odd" {
		t.Errorf("the warnings are %+v", warnings)
	}
	if len(errs) != 1 || errs[0].Input != 6 || errs[0].Error() != "line 9: has a character that is not ASCII outside a comment" {
		t.Errorf("the errors are %+v", errs)
	}
}

// Errors are put at their lines by position, so rewriting must move none.
func FuzzRewritingKeepsLines(f *testing.F) {
	f.Add("#version 120\nstruct M {\nsampler2D a,\nb[2];\nfloat c; };\nuniform M\nm;\nvoid main() { gl_FragData[0] = texture2D(m.a, vec2(0)); }")
	f.Fuzz(func(t *testing.T, source string) {
		file, _ := glsl.Read([]byte(source), 0)
		if got := forVulkan(file, "fragment"); strings.Count(got.Text(), "\n") != len(got) {
			t.Errorf("a line holds a break: %+v", got)
		}
	})
}

func FuzzLink(f *testing.F) {
	module, err := os.ReadFile("../../source/spirv/testdata/layouts.spv")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(module, "WARNING: a.txt:3: 'k' : odd\n")
	f.Fuzz(func(_ *testing.T, module []byte, log string) {
		job := &cook.Job{Options: []byte(`{"stages": [{"files": 1}]}`), Warn: func(cook.Problem) {}}
		for _, in := range [][]byte{nil, []byte("[[0, 1]]"), []byte(log), module, nil} {
			job.Inputs = append(job.Inputs, io.NewSectionReader(bytes.NewReader(in), 0, int64(len(in))))
		}
		job.Outputs = []io.WriterAt{&cook.Buffer{}, &cook.Buffer{}}
		_ = link(job)
	})
}
