package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/errgroup"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/internal/remote"
)

// Reply is what a worker left.
type Reply struct {
	// Job is the request's, which Report should be about.
	Job, Report []byte
	// Outputs and Parts are in the cache, if the worker succeeded.
	Outputs, Parts []courier.Local
}

// Silence is a worker that left no report, in words that can follow "abuild".
type Silence string

func (s Silence) Error() string { return string(s) }

const (
	maxReport = 64 << 20
	maxStderr = 1 << 20
	// downloads is how many of one reply's files are asked for at once.
	downloads = 64
)

func (o *Order) receive(ctx context.Context, result *repb.ActionResult) (*Reply, error) {
	server := o.farm.team.Executor
	listed, err := o.declared(result)
	if err != nil {
		return nil, server.Reject(err)
	}
	report, ok := listed[ReportPath]
	switch {
	case !ok:
		return nil, o.silence(ctx, result)
	case report.Size > maxReport:
		return nil, server.Reject(fmt.Errorf("its report has %d bytes", report.Size))
	}
	var wanted []remote.Digest
	if result.GetExitCode() == 0 {
		if wanted, err = o.files(ctx, listed); err != nil {
			return nil, err
		}
	}
	reply, blobs := &Reply{Job: o.request.Job}, make([]courier.Local, len(wanted))
	group, stopping := errgroup.WithContext(ctx)
	group.SetLimit(downloads)
	group.Go(func() (err error) {
		reply.Report, err = courier.Read(stopping, server, report)
		return err
	})
	for i := 0; i < len(wanted) && stopping.Err() == nil; i++ {
		group.Go(func() (err error) {
			blobs[i], err = o.farm.courier.Download(stopping, server, wanted[i])
			return err
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	if len(blobs) > 0 {
		reply.Outputs, reply.Parts = blobs[:o.request.Outputs], blobs[o.request.Outputs:]
	}
	return reply, err
}

// declared returns a result's digests by path, and fails if it has what was not asked for.
func (o *Order) declared(result *repb.ActionResult) (map[string]remote.Digest, error) {
	//nolint:staticcheck // Servers of API 2.0 know only the deprecated fields.
	if len(result.GetOutputSymlinks())+len(result.GetOutputFileSymlinks())+len(result.GetOutputDirectorySymlinks()) > 0 {
		return nil, errors.New("it holds a symbolic link")
	}
	listed := map[string]remote.Digest{}
	add := func(path string, d *repb.Digest, folder bool) (err error) {
		if _, asked := slices.BinarySearch(o.outputs, path); !asked || folder != (path == PartsPath) {
			return fmt.Errorf("it names %.80q, which is not a declared output", path)
		}
		if _, twice := listed[path]; twice {
			return fmt.Errorf("it names %q twice", path)
		}
		listed[path], err = remote.ParseDigest(d)
		return err
	}
	for _, f := range result.GetOutputFiles() {
		if err := add(f.GetPath(), f.GetDigest(), false); err != nil {
			return nil, err
		}
	}
	for _, d := range result.GetOutputDirectories() {
		if err := add(d.GetPath(), d.GetTreeDigest(), true); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

// files lists the outputs in their order, and then the parts.
func (o *Order) files(ctx context.Context, listed map[string]remote.Digest) (all []remote.Digest, err error) {
	server := o.farm.team.Executor
	for i := range o.request.Outputs {
		d, ok := listed[OutputPath(i)]
		if !ok {
			return nil, server.Reject(errors.New("it lacks a declared output"))
		}
		all = append(all, d)
	}
	d, ok := listed[PartsPath]
	if !ok { // A server may leave out an empty folder.
		return all, nil
	}
	if d.Size > merkle.MaxTree {
		return nil, server.Reject(fmt.Errorf("its list of files has %d bytes", d.Size))
	}
	tree, err := courier.Read(ctx, server, d)
	if err != nil {
		return nil, err
	}
	parts, err := merkle.ReadTree(tree)
	if err != nil {
		return nil, server.Reject(fmt.Errorf("its list of files %w", err))
	}
	for _, part := range parts {
		all = append(all, part.Digest)
	}
	return all, nil
}

func (o *Order) silence(ctx context.Context, result *repb.ActionResult) Silence {
	text := fmt.Sprintf("ended with exit status %d and no report", result.GetExitCode())
	stderr := result.GetStderrRaw()
	if d, err := remote.ParseDigest(result.GetStderrDigest()); len(stderr) == 0 && err == nil && d.Size <= maxStderr {
		if data, err := courier.Read(ctx, o.farm.team.Executor, d); err == nil {
			stderr = data
		}
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(string(stderr)), "\n"); line != "" {
		text += fmt.Sprintf(" (it printed %.300q)", line)
	}
	return Silence(text)
}
