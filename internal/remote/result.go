package remote

import (
	"context"
	"fmt"
	"io"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"
)

// maxResultSize has room for a hundred thousand outputs.
const maxResultSize = 16 << 20

// ReadResult reads a result as a folder or an HTTP cache keeps it: the message's bytes. An
// empty file is what a crash leaves, and is missing.
func ReadResult(ctx context.Context, r io.Reader) (*repb.ActionResult, error) {
	data, err := io.ReadAll(io.LimitReader(watchedReader{ctx, r}, maxResultSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, ErrMissing
	case len(data) > maxResultSize:
		return nil, &Fault{Kind: Corrupt, Err: fmt.Errorf("a result is larger than %d MiB", maxResultSize>>20)}
	}
	result := new(repb.ActionResult)
	if err := proto.Unmarshal(data, result); err != nil {
		return nil, &Fault{Kind: Corrupt, Err: fmt.Errorf("a result of %d bytes is not an ActionResult", len(data))}
	}
	return result, nil
}

type watchedReader struct {
	ctx context.Context
	r   io.Reader
}

func (w watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	moved(w.ctx, n, true)
	return n, err
}
