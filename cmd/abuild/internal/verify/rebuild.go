package verify

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/sandbox"
)

// RebuildFlag has abuild Serve a rebuild. That is a build from nothing in a process of its
// own, since a locale, a time zone, a umask and the choice of vector kernels each belong
// to a whole process. It reads its order from standard input, and stops when that ends,
// so it does not outlive the verb.
const RebuildFlag = "internal-rebuild"

// conditions are those of a rebuild, as its process found them.
type conditions struct {
	Folder   string `json:"folder"`
	Jobs     int    `json:"jobs"`
	Locale   string `json:"locale"`
	TimeZone string `json:"time_zone"`
	Umask    string `json:"umask"`
	Vector   bool   `json:"vector"`
}

func (c conditions) String() string {
	text := fmt.Sprintf("-j %d, %s, %s", c.Jobs, c.Locale, c.TimeZone)
	if c.Umask != "" {
		text += ", umask " + c.Umask
	}
	return text + map[bool]string{true: ", vector kernels", false: ", portable kernels"}[c.Vector]
}

type rebuildOrder struct {
	Request graph.Request
	// Scratch is an empty folder for the cache, the outputs and the answer.
	Scratch, Root    string
	Second           bool
	Jobs             int
	Memory           int64
	Timeout          time.Duration
	Sandbox          sandbox.Mode
	KeepGoing, Quiet bool
	Trace            string
}

type rebuildAnswer struct {
	Conditions       conditions
	Ledger           *ledger.Ledger // nil if it failed
	Errors, Warnings diag.List
}

// rebuilder runs rebuilds in a temporary folder.
type rebuilder struct {
	order   rebuildOrder
	scratch string
}

func (v *Verification) newRebuilder(w *workspace.Workspace, r graph.Request) (*rebuilder, error) {
	if err := v.CheckJobs(); err != nil {
		return nil, err
	}
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	var scratch string
	if name := "abuild-verify-"; err == nil {
		if strings.HasPrefix(temp+string(filepath.Separator), w.Root+string(filepath.Separator)) {
			name = "." + name // so that no glob or pattern takes it
		}
		scratch, err = os.MkdirTemp(temp, name)
	}
	if err != nil {
		return nil, diag.Errorf("", "there is no temporary folder to build in: %v", err).WithFix("set TMPDIR to one with room for two builds")
	}
	return &rebuilder{scratch: scratch, order: rebuildOrder{
		Request: r, Root: w.Root, Jobs: cmp.Or(v.Jobs, runtime.GOMAXPROCS(0)), Memory: v.Memory, Timeout: v.Timeout,
		Sandbox: v.Sandbox, KeepGoing: v.KeepGoing, Quiet: v.JSON, Trace: v.Trace,
	}}, nil
}

func (b *rebuilder) close() { _ = rmtree.Remove(b.scratch) }

// first builds under the usual conditions.
func (b *rebuilder) first(ctx context.Context) (*rebuildAnswer, error) {
	o := b.order
	o.Scratch = filepath.Join(b.scratch, "1")
	return o.run(ctx, "LC_ALL=C", "LANG=C", "TZ=UTC", "ABUILD_SIMD=")
}

// otherZone is as far from UTC as any, so the date differs for most of the day too.
const otherZone, otherOffset = "Pacific/Kiritimati", 14 * 60 * 60

// second builds with all of them changed. It reads the same files by way of a link,
// since a copy of a game's sources may not fit. Turkish has a decimal comma, and
// its own capital of i.
func (b *rebuilder) second(ctx context.Context) (*rebuildAnswer, error) {
	o := b.order
	o.Scratch, o.Second, o.Trace = filepath.Join(b.scratch, "second", "build"), true, ""
	if o.Jobs /= 2; o.Jobs == 0 {
		o.Jobs = 3
	}
	// Windows may allow no link, and Wine only says that it made one. The cache, the
	// outputs and the commands move all the same.
	link := filepath.Join(b.scratch, "other workspace")
	if os.Symlink(o.Root, link) == nil && leadsToWorkspace(link) {
		defer os.Remove(link)
		o.Root = link
	}
	// A clock that is read to the second, or to two as in a ZIP file, must have moved on.
	const tick, lag = 2 * time.Second, 20 * time.Millisecond
	select {
	case <-time.After(time.Until(time.Now().Truncate(tick).Add(tick + lag))):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return o.run(ctx, "LC_ALL=tr_TR.UTF-8", "LANG=tr_TR.UTF-8", "TZ="+otherZone, "ABUILD_SIMD=off")
}

func leadsToWorkspace(link string) bool {
	_, err := os.Stat(filepath.Join(link, layout.SettingsFile))
	return err == nil
}

func (o rebuildOrder) answerFile() string { return filepath.Join(o.Scratch, "answer") }
func (o rebuildOrder) outputs() string    { return filepath.Join(o.Scratch, "outputs") }

func (o rebuildOrder) run(ctx context.Context, env ...string) (*rebuildAnswer, error) {
	self, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(o.Scratch, 0o700)); err != nil {
		return nil, err
	}
	defer func() { _ = rmtree.Remove(o.outputs()) }() // The ledger has their digests, and the next build wants the room.
	process := exec.CommandContext(ctx, self, "verify", "--"+RebuildFlag)
	process.Args[0], process.Env, process.Stderr = os.Args[0], append(os.Environ(), env...), os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	process.Cancel = input.Close
	if err = process.Start(); err == nil {
		_ = gob.NewEncoder(input).Encode(o) // Wait says why it was not read.
		err = process.Wait()
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("the build's process failed: %w", err)
	}
	f, err := os.Open(o.answerFile())
	if err != nil {
		return nil, err
	}
	defer f.Close()
	answer := &rebuildAnswer{}
	return answer, gob.NewDecoder(f).Decode(answer)
}
