//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// Wine 8 lacks the call with which os.RemoveAll, and so t.TempDir, removes a file. Go has
// a switch to an older one, for its own tests.
const olderRemoval = `

import _ "unsafe"

//go:linkname removesTheOldWay internal/syscall/windows.TestDeleteatFallback
var removesTheOldWay bool

func init() { removesTheOldWay = true }
`

func TestFileHandlingPackagesUnderWine(t *testing.T) {
	t.Parallel()
	testenv.Wine(t.Context(), t)
	for folder, tests := range map[string]string{
		"internal/atomicfile":    ".",
		"internal/busy":          ".",
		"internal/stamp":         ".",
		"internal/watch":         ".",
		"internal/reload":        "Private",
		"actions/internal/cache": "OpenBlob",
	} {
		t.Run(path.Base(folder), func(t *testing.T) {
			dir := t.TempDir()
			program, added, overlay := filepath.Join(dir, "test.exe"), filepath.Join(dir, "added.go"), filepath.Join(dir, "overlay.json")
			files, err := json.Marshal(map[string]any{"Replace": map[string]string{testenv.Repo(folder, "wine_added_test.go"): added}})
			orFatal(t, err)
			orFatal(t, os.WriteFile(overlay, files, 0o666))
			orFatal(t, os.WriteFile(added, []byte("package "+path.Base(folder)+olderRemoval), 0o666))
			build := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-ldflags=-s -checklinkname=0", "-o", program)
			build.Dir, build.Env = testenv.Repo(folder), append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			// Wine says that it has made a link, and makes none.
			run := testenv.Wine(t.Context(), t, program, "-test.v", "-test.run="+tests, "-test.skip=BehindALink")
			run.Dir = build.Dir
			if out, err := run.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") || strings.Contains(string(out), "--- SKIP") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
