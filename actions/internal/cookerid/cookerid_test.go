package cookerid

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

var sources = map[string]string{
	"go.mod": "module example\n\ngo 1.26\n",
	"main.go": `package main

import "embed"

//go:embed cook
var sources embed.FS

//go:embed page
var page embed.FS

func main() {
	_, a := sources.Open("")
	_, b := page.Open("")
	println(a, b)
}
`,
	"cook/a.txt": "one", "cook/b.txt": strings.Repeat("two", 1000), "cook/empty.txt": "", "page/a.txt": "page",
}

func build(t *testing.T, edits map[string]string, flag string, env ...string) Program {
	t.Helper()
	dir, files := t.TempDir(), maps.Clone(sources)
	maps.Copy(files, edits)
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range files {
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	cmd := exec.Command(testenv.Program(t, "go"), "build", "-ldflags=-s -w", flag, "-o", "program")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data, err := os.ReadFile(filepath.Join(dir, "program"))
	must(err)
	p, err := Read(data)
	must(err)
	return p
}

const plain = "-buildvcs=false"

func TestOnlyTheSourcesTellProgramsApart(t *testing.T) {
	own := build(t, nil, plain)
	for system, cpu := range map[string]string{"windows": "amd64", "darwin": "arm64"} {
		p := build(t, map[string]string{"page/a.txt": "no cooker"}, plain, "GOOS="+system, "GOARCH="+cpu, "CGO_ENABLED=0")
		if err := p.Match(own); err != nil || p.OS != system {
			t.Errorf("that for %s is for %q, and %v", system, p.OS, err)
		}
	}
	for name, text := range map[string]string{"cook/a.txt": "One", "cook/b.txt": strings.Repeat("Two", 1000), "cook/c.txt": ""} {
		if err := build(t, map[string]string{name: text}, plain).Match(own); err == nil || !strings.Contains(err.Error(), "other source") {
			t.Errorf("with another %s: %v", name, err)
		}
	}
	older := own
	older.goVersion = "go1.20"
	if err := older.Match(own); err == nil || !strings.Contains(err.Error(), "go1.20") {
		t.Errorf("with another Go: %v", err)
	}
}

func FuzzLongestList(f *testing.F) {
	seed := make([]byte, 2*word+2*entrySize)
	seed[0], seed[word], seed[2*word+nameSize], seed[2*word+entrySize+nameSize], seed[len(seed)-1] = 2, 2, 1, 1, 1
	if len(longestList(seed)) != 2*entrySize {
		f.Fatal("the seed holds no list")
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, program []byte) {
		if list := longestList(program); len(list)%entrySize != 0 {
			t.Errorf("a list of %d bytes", len(list))
		}
	})
}
