package sandbox_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox"
)

// BenchmarkCopy runs `sh -c 'cp a b'` on every core, as a build would: bare,
// which is what Ninja does, and in the sandbox, moving each output to the cache.
func BenchmarkCopy(b *testing.B) {
	var count atomic.Int64
	each := func(b *testing.B, action func(name string) error) {
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				if err := action(fmt.Sprint(count.Add(1))); err != nil {
					b.Error(err)
				}
			}
		})
	}
	b.Run("bare", func(b *testing.B) {
		f := newFixture(b, sandbox.Off)
		c := f.shell("", "cp")
		each(b, func(name string) error {
			cmd := exec.Command(c.Tools[0].Program, "-c", "cp pkg/a.txt "+name)
			cmd.Dir, cmd.Env = f.workspace, []string{"PATH=" + filepath.Dir(c.Tools[1].Program)}
			_, err := cmd.CombinedOutput()
			return err
		})
	})
	for _, input := range []struct {
		name string
		from int
	}{{"source", 0}, {"generated", 1}} {
		b.Run(input.name, func(b *testing.B) {
			f := newFixture(b, sandbox.Default)
			model := f.shell("", "cp")
			each(b, func(name string) error {
				c := *model
				c.Inputs, c.Outputs = model.Inputs[input.from:][:1], []string{"out/pkg/" + name}
				c.Args = []string{"sh", "-c", "cp " + c.Inputs[0].Path + " " + c.Outputs[0]}
				result, err := f.Run(b.Context(), &c, func(root string) error {
					return os.Rename(filepath.Join(root, c.Outputs[0]), filepath.Join(f.cache, name))
				})
				if result.ExitCode != 0 {
					return fmt.Errorf("%s", result.Output)
				}
				return err
			})
		})
	}
}

func BenchmarkThousandInputs(b *testing.B) {
	f := newFixture(b, sandbox.Default)
	c := f.shell(":")
	for i := range 1000 {
		name := fmt.Sprint("pkg/", i)
		c.Inputs = append(c.Inputs, process.Input{Path: name, Source: f.write("ws/"+name, name)})
	}
	for b.Loop() {
		f.prints(c, "")
	}
}

func BenchmarkFindTool(b *testing.B) {
	f := newFixture(b, sandbox.Default)
	for b.Loop() {
		f.tool("cp", "cp")
	}
}
