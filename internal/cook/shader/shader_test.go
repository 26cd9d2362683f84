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
		job.Outputs = []io.WriterAt{&cook.Buffer{}, &cook.Buffer{}, &cook.Buffer{}}
		_ = link(job)
	})
}
