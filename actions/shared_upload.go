package actions

import (
	"context"
	"errors"
	"os"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// upload is a result of the local cache on its way to the shared one. It holds no blob's bytes.
type upload struct {
	local   cache.Key
	key     *sharedKey
	outputs []work.Output
	result  result
}

// size is about the memory that it holds.
func (u *upload) size() int {
	return 1024 + len(u.key.command) + 128*len(u.outputs) + 512*len(u.result.Warnings)
}

// errUnfit says that a result cannot be shared, now or later.
var errUnfit = errors.New("the result cannot be shared")

// send uploads a result, and notes in the local cache that it has been.
func (r *Runner) send(ctx context.Context, u *upload) {
	server := r.Remote.Cache
	if ctx.Err() != nil || !server.Writing() {
		r.owe(u.local)
		return
	}
	p := parcel{Runner: r, blobs: []remote.Blob{remote.BlobOf(u.key.action), remote.BlobOf(u.key.command)}}
	message, err := p.pack(u)
	if err == nil {
		err = server.Upload(ctx, p.blobs)
	}
	if err == nil {
		err = server.PutResult(ctx, u.key.digest(), message)
	}
	switch {
	case err == nil:
		u.result.sharedWith = r.cacheID
		_ = r.Cache.PutResult(u.local, p.held, u.result.encode())
	case errors.Is(err, errUnfit), errors.Is(err, courier.ErrMoved), remote.KindOf(err) == remote.TooLarge:
	default:
		r.owe(u.local)
	}
}

// parcel gathers the blobs of one upload.
type parcel struct {
	*Runner
	blobs []remote.Blob
	held  []digest.Digest
}

func (p *parcel) pack(u *upload) (*repb.ActionResult, error) {
	now := time.Now()
	message := &repb.ActionResult{ExecutionMetadata: &repb.ExecutedActionMetadata{
		ExecutionStartTimestamp: timestamppb.New(now.Add(-u.result.Took)), ExecutionCompletedTimestamp: timestamppb.New(now),
	}}
	for i, blob := range u.result.Outputs {
		add := p.addFile
		if u.outputs[i].Dir {
			add = p.addFolder
		}
		d, err := add(blob)
		switch {
		case err != nil:
			return nil, err
		case u.outputs[i].Dir:
			message.OutputDirectories = append(message.OutputDirectories, &repb.OutputDirectory{Path: outputPath(i), TreeDigest: d.Proto()})
		default:
			message.OutputFiles = append(message.OutputFiles, &repb.OutputFile{Path: outputPath(i), Digest: d.Proto(), IsExecutable: blob.Executable})
		}
	}
	var warnings wire.Writer
	for i := range u.result.Warnings {
		worker.PutProblem(&u.result.Warnings[i], &warnings)
	}
	if len(warnings) > maxWarningBytes || len(u.result.Warnings) > maxWarnings {
		return nil, errUnfit
	} else if len(warnings) > 0 {
		message.OutputFiles = append(message.OutputFiles, &repb.OutputFile{Path: warningsPath, Digest: p.addBytes(warnings).Proto()})
	}
	message.ExecutionMetadata.Worker = sealOf(u.key.digest(), message)
	return message, nil
}

func (p *parcel) addBytes(data []byte) remote.Digest {
	p.blobs = append(p.blobs, remote.BlobOf(data))
	return p.blobs[len(p.blobs)-1].Digest
}

func (p *parcel) addFile(blob work.Blob) (remote.Digest, error) {
	offered, err := p.courier.Offer(local(blob), p.Cache.BlobPath(blob.Digest))
	p.blobs, p.held = append(p.blobs, offered), append(p.held, blob.Digest)
	return offered.Digest, err
}

func (p *parcel) addFolder(blob work.Blob) (remote.Digest, error) {
	data, err := os.ReadFile(p.Cache.BlobPath(blob.Digest))
	if err != nil || digest.Of(data) != blob.Digest {
		return remote.Digest{}, courier.ErrMoved
	}
	p.held = append(p.held, blob.Digest)
	var folder merkle.Folder
	for _, file := range work.DecodeTree(data) {
		d, err := p.addFile(file.Blob)
		if err != nil {
			return d, err
		}
		folder.Add(merkle.File{Path: file.Path, Digest: d, Executable: file.Executable})
	}
	tree, err := folder.Tree()
	if err == nil && len(tree) <= merkle.MaxTree {
		// What every reader would refuse is better not sent.
		if _, err := merkle.ReadTree(tree); err == nil {
			return p.addBytes(tree), nil
		}
	}
	return remote.Digest{}, errUnfit
}
