package verify

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/manifest"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/diag"
)

// Serve is the life of a rebuild's process.
func Serve(ctx context.Context, d *driver.Driver) error {
	var o rebuildOrder
	if err := gob.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return err
	}
	answer := rebuildAnswer{Conditions: o.settleIn()}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	w, err := d.OpenWorkspace()
	if err == nil {
		// No other flag or setting holds, so none can lead to a cache that outlasts this build.
		d.Flags = driver.Flags{
			CacheDir: filepath.Join(o.Scratch, "cache"), CacheSize: math.MaxInt64 / 4, Jobs: o.Jobs, Memory: o.Memory,
			Timeout: o.Timeout, Sandbox: o.Sandbox, KeepGoing: o.KeepGoing, JSON: o.Quiet,
		}
		err = d.WithEngine(w, o.Trace, func(engine graph.Options) error {
			engine.Root, engine.Runner.Varied = o.Root, o.Second
			engine.Limits.Abort = func(m *diag.Message) {
				_ = o.answer(rebuildAnswer{Conditions: answer.Conditions, Errors: diag.List{m}})
				os.Exit(0)
			}
			report, l := graph.Record(ctx, engine, o.Request, o.outputs())
			if answer.Ledger, answer.Errors, answer.Warnings = l, report.Errors, report.Warnings; l != nil {
				manifest.AddSettings(w, l)
			}
			if weakness := engine.Runner.Weakness(); weakness != "" {
				answer.Warnings = append(answer.Warnings, &diag.Message{Text: weakness})
			}
			return nil
		})
	}
	answer.Errors = append(answer.Errors, diag.All(err)...)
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
