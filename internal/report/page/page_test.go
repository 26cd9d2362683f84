package page

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/report"
	"github.com/abuild/abuild/internal/testenv"
)

func pageOf(t testing.TB, r *report.Report) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := Write(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestTextChangesNothingButTheDataBlock(t *testing.T) {
	// A browser's tokenizer leaves a script's text only at a <.
	withoutData := func(page []byte) string {
		before, rest, _ := strings.Cut(string(page), `type="application/json">`)
		data, after, _ := strings.Cut(rest, "<")
		if !json.Valid([]byte(data)) {
			t.Errorf("the data does not end at the first <: %.200s", data)
		}
		return before + after
	}
	if withoutData(pageOf(t, oddReport())) != withoutData(pageOf(t, &report.Report{})) {
		t.Error("a name changed the page outside its data")
	}
}

func TestTheSameReportGivesTheSameBytes(t *testing.T) {
	first, second := pageOf(t, smallReport()), pageOf(t, smallReport())
	if !bytes.Equal(first, second) {
		t.Error("two pages differ")
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "page.html"))
	if err != nil || file.Close() != nil {
		t.Fatal(err)
	}
	if err := Write(file, smallReport()); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// browse gives the pages to a script in testdata, and reads the JSON that it prints.
func browse(t testing.TB, script string, pages map[string][]byte, result any) {
	t.Helper()
	dir := t.TempDir()
	for name, page := range pages {
		if err := os.WriteFile(filepath.Join(dir, name+".html"), page, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "node"), filepath.Join("testdata", script),
		testenv.NodeModule(t, "playwright-core"), testenv.Program(t, "chromium"), dir)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, result)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
}

func TestInChromium(t *testing.T) {
	large := pageOf(t, largeReport())
	if len(large) > 12<<20 {
		t.Errorf("the page of 50,000 assets has %d bytes", len(large))
	}
	var failures map[string]string
	browse(t, "scenarios.mjs", map[string][]byte{
		"small": pageOf(t, smallReport()), "odd": pageOf(t, oddReport()), "none": pageOf(t, &report.Report{}), "large": large,
	}, &failures)
	if len(failures) == 0 {
		t.Fatal("no scenario ran")
	}
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		t.Run(name, func(t *testing.T) {
			if failures[name] != "" {
				t.Error(failures[name])
			}
		})
	}
}

// BenchmarkPage reports how long Chromium takes to answer, with 50,000 assets.
func BenchmarkPage(b *testing.B) {
	r := largeReport()
	var page []byte
	for b.Loop() {
		page = pageOf(b, r)
	}
	b.ReportMetric(float64(len(page))/(1<<20), "MiB")
	var times map[string]float64
	browse(b, "times.mjs", map[string][]byte{"large": page}, &times)
	for name, ms := range times {
		b.ReportMetric(ms, name+"-ms")
	}
}
