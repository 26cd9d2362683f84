package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/work"
)

// execution is one action on its way through a job slot.
type execution struct {
	*Runner
	*work.Action
	paths  []string
	drafts []*os.File // a command's outputs, on their way to its cooker
	slot   int
	result result
	blobs  []digest.Digest // all that the result holds
	// farmed says that it ran on the farm, and weakness how the sandbox there fell short.
	farmed   bool
	weakness string
	// complained is as in process.Result.
	complained bool
}

var errTimedOut = errors.New("timed out")

// costOf ranks the actions that wait for a slot.
func costOf(a *work.Action) (bytes int64) {
	for _, in := range a.Inputs {
		bytes += in.Size
	}
	return bytes
}

func (e *execution) run(ctx context.Context, h work.Hooks) (err error) {
	if e.slot, err = e.slots.Acquire(ctx, costOf(e.Action)); err != nil {
		return err
	}
	defer e.slots.Release(e.slot)
	if e.Inline == nil {
		if err := h.Ready(); err != nil {
			return err
		}
	}
	defer h.Started(e.slot)()
	defer func(start time.Time) { e.result.Took += time.Since(start) }(time.Now())
	limit := cmp.Or(e.Timeout, e.Runner.Timeout)
	switch {
	case e.Command != nil:
		defer e.dropDrafts()
		if err = e.runCommand(ctx, limit); err == nil && e.Cook != nil {
			err = e.runCook(ctx, limit)
		}
	case e.Cook != nil:
		err = e.runCook(ctx, limit)
	default:
		err = e.runInline()
	}
	if errors.Is(err, errTimedOut) {
		m := diag.From(err)
		m.Text = fmt.Sprintf("stopped after running for %v", limit)
		m.Notes = printedNotes(e.result.Printed)
		if e.Timeout != 0 {
			return m.WithFix("if it needs longer, raise timeout in its execution_requirements")
		}
		return m.WithFix("if it needs longer, raise timeout in abuild.toml")
	}
	return err
}

func (e *execution) runInline() error {
	outputs, err := e.Inline.Make()
	if err != nil {
		return err
	}
	for _, data := range outputs {
		blob, err := e.putBytes(data)
		if err != nil {
			return err
		}
		e.result.Outputs = append(e.result.Outputs, blob)
	}
	return nil
}

func (e *execution) putBytes(data []byte) (work.Blob, error) {
	d, err := e.Cache.PutBytes(data)
	e.blobs = append(e.blobs, d)
	return work.Blob{Digest: d, Size: int64(len(data))}, err
}

func (e *execution) putFile(path string) (work.Blob, error) {
	d, size, err := e.Cache.PutFile(path)
	e.blobs = append(e.blobs, d)
	return work.Blob{Digest: d, Size: size}, err
}
