package actions

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/work"
)

const largeEstimate = 100 << 20

// testCooker copies its input, after doing what its options name.
var testCooker = &cook.Cooker{
	Estimate: func(job *cook.Job) int64 {
		if string(job.Options) == "large" {
			return largeEstimate
		}
		return 0
	},
	Cook: func(job *cook.Job) error {
		switch string(job.Options) {
		case "panic":
			panic("boom")
		case "panic elsewhere":
			go panic("boom")
			time.Sleep(time.Hour)
		case "panic while writing":
			go func() {
				for ; ; time.Sleep(time.Millisecond) {
					_, _ = job.Outputs[0].WriteAt([]byte("litter"), 100)
				}
			}()
			panic("boom")
		case "follow nil":
			var p *cook.Problem
			return fmt.Errorf("%s", p.Text)
		case "exit":
			os.Exit(7)
		case "hang":
			time.Sleep(time.Hour)
		case "allocate":
			for held := [][]byte{}; len(held) < 100; time.Sleep(10 * time.Millisecond) {
				held = append(held, make([]byte, 64<<20))
			}
		case "refuse":
			return &cook.Problem{Where: "image 2", Text: "is torn", Fix: "mend it"}
		case "warn":
			job.Warn(cook.Problem{Where: "image 2", Text: "is dull", Fix: "paint it"})
		case "slow":
			time.Sleep(20 * time.Millisecond)
		case "large":
			// Both ends of its time, by a clock that all processes share.
			start := time.Now().UnixNano()
			time.Sleep(50 * time.Millisecond)
			_, err := fmt.Fprintln(io.NewOffsetWriter(job.Outputs[0], 0), start, time.Now().UnixNano())
			return err
		}
		data, err := io.ReadAll(job.Inputs[0])
		if err == nil {
			_, err = job.Outputs[0].WriteAt(data, 0)
		}
		return err
	},
}

var testCookers = map[string]*cook.Cooker{"test": testCooker}

func TestMain(m *testing.M) {
	Init(testCookers, func() digest.Digest { return digest.Digest{} })
	os.Exit(m.Run())
}

type fixture struct {
	*testing.T
	*Runner
	dir string
}

func newFixture(t *testing.T, o Options) fixture {
	dir := t.TempDir()
	o.CacheDir, o.Cookers, o.Identity = filepath.Join(dir, "cache"), testCookers, func() digest.Digest { return digest.Digest{} }
	f := fixture{t, NewRunner(o), dir}
	t.Cleanup(f.Close)
	return f
}

// job is a cook that is ready to run.
type job struct {
	work.Action
	work.Hooks
}

func (f fixture) job(options, input string) *job {
	f.Helper()
	blob := work.Blob{Digest: digest.Of([]byte(input)), Size: int64(len(input))}
	path := filepath.Join(f.dir, blob.Digest.String())
	if err := os.WriteFile(path, []byte(input), 0o666); err != nil {
		f.Fatal(err)
	}
	return &job{
		work.Action{Inputs: []work.Input{{Path: "in", Blob: blob}}, Outputs: []work.Output{{Path: "out"}}, Cook: &work.Cook{Cooker: "test", Options: []byte(options)}},
		work.Hooks{
			Fetch: func() ([]string, error) { return []string{path}, nil }, Started: func(int) func() { return func() {} },
			Ready: func() error { return nil }, Confirm: func(bool) error { return nil },
		},
	}
}

func (f fixture) try(ctx context.Context, j *job) (*work.Result, error) {
	return f.Runner.Run(ctx, &j.Action, f.Fingerprint(&j.Action), j.Hooks)
}

// cook requires success, and returns the output too.
func (f fixture) cook(j *job) (work.Result, string) {
	f.Helper()
	result, err := f.try(f.Context(), j)
	var data []byte
	if err == nil {
		data, err = os.ReadFile(f.Cache.BlobPath(result.Outputs[0].Digest))
	}
	if err != nil {
		f.Error(err)
		return work.Result{}, ""
	}
	return *result, string(data)
}
