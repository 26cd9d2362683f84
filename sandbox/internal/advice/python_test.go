//go:build unix

package advice

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// The layout is that of Debian's Blender, whose numpy has an empty twin.
func TestAdviceLeadsThroughAnEmbeddedPython(t *testing.T) {
	prefix := realPath(t.TempDir())
	for _, dir := range []string{"bin", "share/modeller", "lib/python3.11/dist-packages/numpy", "lib/python3/dist-packages/numpy"} {
		if err := os.MkdirAll(filepath.Join(prefix, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	tool := &program.Tool{Name: "modeller", Program: prefix + "/bin/modeller", Files: []string{prefix + "/lib/libpython3.11.so.1.0"}}
	for _, step := range []struct {
		printed string
		dirs    []string
	}{
		{"ModuleNotFoundError: No module named 'encodings'", []string{prefix + "/lib/python3.11", prefix + "/share/modeller"}},
		{"AttributeError: module 'numpy' has no attribute 'ndarray'", []string{prefix + "/lib/python3/dist-packages/numpy"}},
	} {
		c := &process.Command{Args: []string{"modeller"}, Tools: []*program.Tool{tool}}
		got := OnFailure(Run{
			Command: c, Job: &stage.Job{Args: c.Args}, Exit: stage.Exit{Code: 1, Output: []byte(step.printed)}, Workspace: t.TempDir(), Strict: true,
		})
		tool.Dirs = slices.Concat(tool.Dirs, step.dirs)
		if want := `dirs = ["` + strings.Join(tool.Dirs, `", "`) + `"]`; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("after %q the advice is %q, want %s", step.printed, got, want)
		}
	}
}
