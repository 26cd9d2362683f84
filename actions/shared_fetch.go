package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/errgroup"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/sandbox"
)

const (
	maxWarnings = 1 << 20 // bytes, of one result
	// filesAtOnce is how many of one result's files are asked for at a time.
	filesAtOnce = 256
)

// lookUp fills the result from the shared cache, and reports whether it could. Every fault
// is a miss, which the guard has warned of.
func (e *execution) lookUp(ctx context.Context, h Hooks) bool {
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
		found, err := server.Result(ctx, e.sharedKey(e.Action, contents, mode).digest())
		if errors.Is(err, remote.ErrMissing) {
			continue
		} else if err != nil {
			return false
		}
		if result, blobs, err := e.adopt(ctx, found); err == nil {
			result.origin = origin{mode: mode, trusted: mode == sandbox.Strict, sharedWith: e.cacheID}
			result.Fetched = true
			e.result, e.blobs = result, blobs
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

// claimed is a result as a server gives it, with each output that was declared and no other.
type claimed struct {
	outputs  []merkle.File // in the action's order; a folder's digest is its Tree's
	warnings remote.Digest
}

func claimsOf(found *repb.ActionResult, declared []Output) (c claimed, err error) {
	//nolint:staticcheck // A server of the API's first versions has only the deprecated lists.
	if len(found.GetOutputSymlinks())+len(found.GetOutputFileSymlinks())+len(found.GetOutputDirectorySymlinks()) > 0 {
		return c, errors.New("it holds a symbolic link")
	}
	if found.GetExitCode() != 0 {
		return c, errors.New("it is of a command that failed")
	}
	c.outputs = make([]merkle.File, len(declared))
	var warnings merkle.File
	files, folders := map[string]*merkle.File{warningsPath: &warnings}, map[string]*merkle.File{}
	for i, out := range declared {
		if out.Dir {
			folders[outputPath(i)] = &c.outputs[i]
		} else {
			files[outputPath(i)] = &c.outputs[i]
		}
	}
	take := func(from map[string]*merkle.File, path string, d *repb.Digest, executable bool) (err error) {
		file := from[path]
		if file == nil {
			return fmt.Errorf("it names %.80q, which the action did not declare", path)
		}
		delete(from, path)
		file.Path, file.Executable = path, executable
		file.Digest, err = remote.ParseDigest(d)
		return err
	}
	for _, f := range found.GetOutputFiles() {
		if err := take(files, f.GetPath(), f.GetDigest(), f.GetIsExecutable()); err != nil {
			return c, err
		}
	}
	for _, f := range found.GetOutputDirectories() {
		if err := take(folders, f.GetPath(), f.GetTreeDigest(), false); err != nil {
			return c, err
		}
	}
	for i, out := range declared {
		switch file := c.outputs[i]; {
		case file.Path == "":
			return c, fmt.Errorf("it lacks %s", out.Path)
		case out.Dir && file.Digest.Size > merkle.MaxTree:
			return c, fmt.Errorf("its listing of %s is too large", out.Path)
		}
	}
	if c.warnings = warnings.Digest; c.warnings.Size > maxWarnings {
		return c, errors.New("its warnings are too large")
	}
	return c, nil
}

// adopt brings a shared result's blobs into the cache, and lists them.
func (e *execution) adopt(ctx context.Context, found *repb.ActionResult) (result Result, held []digest.Digest, err error) {
	c, err := claimsOf(found, e.Outputs)
	if err != nil {
		return result, nil, e.Remote.Cache.Reject(err)
	}
	if slices.ContainsFunc(e.Outputs, func(out Output) bool { return out.Dir }) {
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
		var blob Blob
		if out.Dir {
			tree := encodeTree(local[start:ends[i]])
			if blob.Digest, err = e.cache.PutBytes(tree); err != nil {
				return result, nil, err
			}
			blob.Size, held = int64(len(tree)), append(held, blob.Digest)
		} else {
			blob = local[start].Blob
		}
		result.Outputs, start = append(result.Outputs, blob), ends[i]
	}
	times := found.GetExecutionMetadata()
	result.Took = max(0, times.GetExecutionCompletedTimestamp().AsTime().Sub(times.GetExecutionStartTimestamp().AsTime()))
	result.Took = min(result.Took, maxTook)
	result.Warnings, err = e.warnings(ctx, c.warnings)
	return result, held, err
}

// maxTook keeps a server's word for a cook's time from overflowing a sum.
const maxTook = 7 * 24 * time.Hour

// takeListing waits for a turn to hold folders' listings in memory. Even a small one can
// unfold to a large size, so those are bounded too.
func (e *execution) takeListing(outputs []merkle.File) (release func()) {
	turns := e.smallListings
	for i, out := range e.Outputs {
		if out.Dir && outputs[i].Digest.Size > 1<<20 {
			turns = e.largeListings
		}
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

func (e *execution) download(ctx context.Context, files []merkle.File) ([]Input, error) {
	room := max(e.CacheSize, defaultCacheSize)
	for _, file := range files {
		if room -= file.Digest.Size; room < 0 {
			return nil, e.Remote.Cache.Reject(errors.New("it is larger than cache_size"))
		}
	}
	local := make([]Input, len(files))
	fetch := func(ctx context.Context, i int) error {
		blob, err := e.courier.Download(ctx, e.Remote.Cache, files[i].Digest)
		local[i] = Input{Path: files[i].Path, Blob: Blob{blob.Digest, blob.Size, files[i].Executable && e.Cook == nil}}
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
	for len(r.Rest()) > 0 {
		var p cook.Problem
		worker.GetProblem(&p, r)
		warnings = append(warnings, p)
	}
	if !r.Done() {
		return nil, e.Remote.Cache.Reject(errors.New("its warnings are malformed"))
	}
	return warnings, nil
}
