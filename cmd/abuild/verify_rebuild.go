package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/rmtree"
)

// A rebuild is a build from nothing, in a process of its own, since a locale, a time
// zone, a umask and the choice of vector kernels each belong to a whole process. It is
// abuild again with rebuildFlag. It reads its order from standard input, and stops
// when that ends, so it does not outlive the verb.
const rebuildFlag = "internal-rebuild"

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
	Memory           sizeFlag
	Timeout          timeFlag
	Sandbox          sandboxFlag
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

func (a *app) newRebuilder(w *workspace, r graph.Request) (*rebuilder, error) {
	if a.jobs < 0 {
		return nil, wrongCall{errors.New("-j needs a number above zero")}
	}
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	var scratch string
	if name := "abuild-verify-"; err == nil {
		if strings.HasPrefix(temp+string(filepath.Separator), w.root+string(filepath.Separator)) {
			name = "." + name // so that no glob or pattern takes it
		}
		scratch, err = os.MkdirTemp(temp, name)
	}
	if err != nil {
		return nil, diag.Errorf("", "there is no temporary folder to build in: %v", err).WithFix("set TMPDIR to one with room for two builds")
	}
	return &rebuilder{scratch: scratch, order: rebuildOrder{
		Request: r, Root: w.root, Jobs: cmp.Or(a.jobs, runtime.GOMAXPROCS(0)), Memory: a.memory, Timeout: a.timeout,
		Sandbox: a.sandbox, KeepGoing: a.keepGoing, Quiet: a.json, Trace: a.trace,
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
	if os.Symlink(o.Root, link) == nil && isFile(filepath.Join(link, layout.SettingsFile)) {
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

func (o rebuildOrder) answerFile() string { return filepath.Join(o.Scratch, "answer") }
func (o rebuildOrder) outputs() string    { return filepath.Join(o.Scratch, "outputs") }

func (o rebuildOrder) run(ctx context.Context, env ...string) (*rebuildAnswer, error) {
	self, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(o.Scratch, 0o700)); err != nil {
		return nil, err
	}
	defer func() { _ = rmtree.Remove(o.outputs()) }() // The ledger has their digests, and the next build wants the room.
	process := exec.CommandContext(ctx, self, "verify", "--"+rebuildFlag)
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

// serveRebuild is the life of a rebuild's process.
func (a *app) serveRebuild(verb *cobra.Command) error {
	var o rebuildOrder
	if err := gob.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return err
	}
	answer := rebuildAnswer{Conditions: o.settleIn()}
	ctx, stop := context.WithCancel(verb.Context())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	w, err := a.openWorkspace(verb)
	if err == nil {
		// No other flag or setting holds, so none can lead to a cache that outlasts this build.
		a.flags = flags{
			cacheDir: filepath.Join(o.Scratch, "cache"), cacheSize: math.MaxInt64 / 4, jobs: o.Jobs, memory: o.Memory,
			timeout: o.Timeout, sandbox: o.Sandbox, keepGoing: o.KeepGoing, json: o.Quiet,
		}
		err = a.withEngine(w, o.Trace, func(engine graph.Options) error {
			engine.Root, engine.Runner.Varied = o.Root, o.Second
			engine.Limits.Abort = func(m *diag.Message) {
				_ = o.answer(rebuildAnswer{Conditions: answer.Conditions, Errors: diag.List{m}})
				os.Exit(0)
			}
			report, l := graph.Record(ctx, engine, o.Request, o.outputs())
			if answer.Ledger, answer.Errors, answer.Warnings = l, report.Errors, report.Warnings; l != nil {
				w.addSettings(l)
			}
			if weakness := engine.Runner.Weakness(); weakness != "" {
				answer.Warnings = append(answer.Warnings, &diag.Message{Text: weakness})
			}
			return nil
		})
	}
	answer.Errors = append(answer.Errors, messagesOf(err)...)
	return o.answer(answer)
}

// settleIn takes on the conditions that no environment can pass on everywhere.
func (o rebuildOrder) settleIn() conditions {
	mask := 0o022
	if time.Local = time.UTC; o.Second {
		mask, time.Local = 0o002, time.FixedZone(otherZone, otherOffset)
	}
	return conditions{o.Root, o.Jobs, os.Getenv("LC_ALL"), os.Getenv("TZ"), setUmask(mask), codec.Vector}
}

func (o rebuildOrder) answer(answer rebuildAnswer) error {
	f, err := os.Create(o.answerFile())
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	return errors.Join(gob.NewEncoder(w).Encode(answer), w.Flush(), f.Close())
}
