package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/errgroup"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// filesAtOnce is how many of one result's files are asked for at a time.
const filesAtOnce = 256

// lookUp fills the result from the shared cache, and reports whether it could. Every fault
// is a miss, which the guard has warned of.
func (e *execution) lookUp(ctx context.Context, h work.Hooks) bool {
	server := e.Remote.Cache
	if e.Remote.UploadOnly || !server.Reading() {
		return false
	}
	contents, err := e.contents(e.Action, e.paths)
	if err != nil { // The run that follows finds out which input has moved.
		return false
	}
	e.asked.Store(true)
	defer h.Transfer(false)()
	about := remote.About{Outputs: []string{warningsPath}}
	for i, out := range e.Outputs {
		if !out.Dir {
			about.Outputs = append(about.Outputs, outputPath(i))
		}
	}
	ctx = remote.WithAbout(ctx, about)
	for mode := range e.acceptable {
		key := e.sharedKey(e.Action, contents, mode).digest()
		found, err := server.Result(ctx, key)
		// Who shares in a weaker sandbox cannot mend a stronger one's result, and must not be held up by it.
		if errors.Is(err, remote.ErrMissing) || err != nil && remote.KindOf(err) == remote.Corrupt {
			continue
		} else if err != nil {
			return false
		}
		if result, blobs, err := e.adopt(ctx, key, found); err == nil {
			result.Fetched = true
			e.result.Result, e.blobs = result, blobs
			e.result.origin = origin{mode: mode, trusted: mode == sandbox.Strict, sharedWith: e.cacheID}
			return true
		}
	}
	return false
}

// acceptable yields the sandboxes whose results will do: those that hide no less than this one.
func (e *execution) acceptable(yield func(sandbox.Mode) bool) {
	if !yield(sandbox.Strict) || e.Command == nil || e.modeInForce() == sandbox.Strict {
		return
	}
	if yield(sandbox.Default) && e.Sandbox == sandbox.Off {
		yield(sandbox.Off)
	}
}

// adopt brings a shared result's blobs into the cache, and lists them.
func (e *execution) adopt(ctx context.Context, key remote.Digest, found *repb.ActionResult) (result work.Result, held []digest.Digest, err error) {
	c, err := claimsOf(key, found, e.Outputs)
	if err != nil {
		return result, nil, e.Remote.Cache.Reject(err)
	}
	if slices.ContainsFunc(e.Outputs, func(out work.Output) bool { return out.Dir }) {
		defer e.takeListing(c.outputs)()
	}
	var files []merkle.File
	ends := make([]int, len(e.Outputs)) // of each output's files
	for i, out := range e.Outputs {
		listed := c.outputs[i : i+1]
		if out.Dir {
			if listed, err = e.listing(ctx, out.Path, c.outputs[i].Digest); err != nil {
				return result, nil, err
			}
		}
		files = append(files, listed...)
		ends[i] = len(files)
	}
	local, err := e.download(ctx, files)
	if err != nil {
		return result, nil, err
	}
	for _, file := range local {
		held = append(held, file.Digest)
	}
	start := 0
	for i, out := range e.Outputs {
		var blob work.Blob
		if out.Dir {
			tree := work.EncodeTree(local[start:ends[i]])
			if blob.Digest, err = e.Cache.PutBytes(tree); err != nil {
				return result, nil, err
			}
			blob.Size, held = int64(len(tree)), append(held, blob.Digest)
		} else {
			blob = local[start].Blob
		}
		result.Outputs, start = append(result.Outputs, blob), ends[i]
	}
	if e.Inline != nil && !e.Inline.Fits(result.Outputs) {
		return result, nil, e.Remote.Cache.Reject(errors.New("it is not what its action could make"))
	}
	result.Took = c.took
	result.Warnings, err = e.warnings(ctx, c.warnings)
	return result, held, err
}

// takeListing waits for a turn to hold folders' listings in memory.
func (e *execution) takeListing(outputs []merkle.File) (release func()) {
	var size int64
	for i, out := range e.Outputs {
		if out.Dir {
			size += outputs[i].Digest.Size
		}
	}
	turns := e.smallListings
	if size > 64<<10 {
		turns = e.largeListings
	}
	turns <- struct{}{}
	return func() { <-turns }
}

func (e *execution) listing(ctx context.Context, name string, tree remote.Digest) ([]merkle.File, error) {
	data, err := courier.Read(ctx, e.Remote.Cache, tree)
	if err != nil {
		return nil, err
	}
	files, err := merkle.ReadTree(data)
	if err != nil {
		return nil, e.Remote.Cache.Reject(fmt.Errorf("its listing of %s %w", name, err))
	}
	return files, nil
}

func (e *execution) download(ctx context.Context, files []merkle.File) ([]work.Input, error) {
	room := max(e.CacheSize, defaultCacheSize)
	for _, file := range files {
		if room -= file.Digest.Size; room < 0 {
			return nil, e.Remote.Cache.Reject(errors.New("it is larger than cache_size"))
		}
	}
	local := make([]work.Input, len(files))
	fetch := func(ctx context.Context, i int) error {
		blob, err := e.courier.Download(ctx, e.Remote.Cache, files[i].Digest)
		local[i] = work.Input{Path: files[i].Path, Blob: work.Blob{Digest: blob.Digest, Size: blob.Size, Executable: files[i].Executable && e.Command != nil && e.Cook == nil}}
		return err
	}
	if len(files) == 1 {
		return local, fetch(ctx, 0)
	}
	group, stopping := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i := 0; i < len(files) && stopping.Err() == nil; i++ {
		group.Go(func() error { return fetch(stopping, i) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return local, ctx.Err()
}

func (e *execution) warnings(ctx context.Context, d remote.Digest) ([]cook.Problem, error) {
	if d.Size == 0 {
		return nil, nil
	}
	data, err := courier.Read(ctx, e.Remote.Cache, d)
	if err != nil {
		return nil, err
	}
	var warnings []cook.Problem
	r := wire.NewReader(data)
	for len(r.Rest()) > 0 && len(warnings) < maxWarnings {
		var p cook.Problem
		worker.GetProblem(&p, r)
		warnings = append(warnings, p)
	}
	if !r.Done() {
		return nil, e.Remote.Cache.Reject(errors.New("its warnings are malformed"))
	}
	return warnings, nil
}
