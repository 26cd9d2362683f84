package reapitest

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	bspb "google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	uuid4    = `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`
	blobName = `(blobs|compressed-blobs/zstd)/([^/]+)/(\d+)`
)

var (
	readName   = regexp.MustCompile(`^(?:(.+)/)?` + blobName + `$`)
	writeName  = regexp.MustCompile(`^(?:(.+)/)?uploads/` + uuid4 + `/` + blobName + `(?:/.*)?$`)
	errDropped = status.Error(codes.Unavailable, "the stream broke")
)

type byteStream struct {
	*Fake
	bspb.UnimplementedByteStreamServer
}

func (f byteStream) parse(form *regexp.Regexp, name string) (d *repb.Digest, compressed bool, err error) {
	m := form.FindStringSubmatch(name)
	if m == nil {
		return nil, false, f.refuse("%q is not a resource name", name)
	}
	size, _ := strconv.ParseInt(m[4], 10, 64)
	d, compressed = &repb.Digest{Hash: m[3], SizeBytes: size}, m[2] != "blobs"
	if compressed && !f.now().Zstd {
		return nil, false, f.refuse("compression was not offered")
	}
	if err := f.checkInstance(m[1]); err != nil {
		return nil, false, err
	}
	return d, compressed, f.checkTransfer(d)
}

func (f byteStream) Read(req *bspb.ReadRequest, stream bspb.ByteStream_ReadServer) error {
	d, compressed, err := f.parse(readName, req.ResourceName)
	if err != nil {
		return err
	}
	if req.ReadOffset < 0 || req.ReadOffset > d.SizeBytes || req.ReadLimit < 0 || compressed && req.ReadLimit != 0 {
		return f.refuse("%s cannot be read at %d with a limit of %d", req.ResourceName, req.ReadOffset, req.ReadLimit)
	}
	data, err := f.read(d)
	if err != nil {
		return err
	}
	data = data[req.ReadOffset:]
	if req.ReadLimit > 0 {
		data = data[:min(req.ReadLimit, int64(len(data)))]
	}
	if compressed {
		data = encoder().EncodeAll(data, nil)
	}
	var end error
	if f.strikes(&f.switches.DropReads) {
		data, end = data[:len(data)/2], errDropped
	}
	for chunk := range slices.Chunk(data, 256<<10) {
		if err := stream.Send(&bspb.ReadResponse{Data: chunk}); err != nil {
			return err
		}
	}
	return end
}

func (f byteStream) Write(stream bspb.ByteStream_WriteServer) error {
	req, err := stream.Recv()
	if err != nil {
		return err
	}
	name := req.ResourceName
	d, compressed, err := f.parse(writeName, name)
	if err != nil {
		return err
	}
	if _, ok := f.blob(d); ok {
		if compressed {
			return stream.SendAndClose(&bspb.WriteResponse{CommittedSize: -1})
		}
		return stream.SendAndClose(&bspb.WriteResponse{CommittedSize: d.SizeBytes})
	}
	if f.now().Full {
		return errFull
	}
	f.mu.Lock()
	data := f.partial[name]
	delete(f.partial, name)
	f.mu.Unlock()
	drop := f.strikes(&f.switches.DropWrites)
	for {
		switch {
		case req.ResourceName != "" && req.ResourceName != name:
			return f.refuse("a write of %s went on as %s", name, req.ResourceName)
		case req.WriteOffset != int64(len(data)):
			return f.refuse("%s was written at %d, where %d bytes are committed", name, req.WriteOffset, len(data))
		case drop && (req.FinishWrite || int64(len(data)) >= d.SizeBytes/2):
			if !compressed {
				f.mu.Lock()
				f.partial[name] = data
				f.mu.Unlock()
			}
			return errDropped
		}
		data = append(data, req.Data...)
		if req.FinishWrite {
			break
		}
		if req, err = stream.Recv(); errors.Is(err, io.EOF) {
			return f.refuse("a write of %s was closed with no finish_write", name)
		} else if err != nil {
			return err
		}
	}
	if _, err := stream.Recv(); err == nil {
		return f.refuse("a write of %s went on after finish_write", name)
	}
	if err := f.write(d, data, compressed); err != nil {
		return err
	}
	return stream.SendAndClose(&bspb.WriteResponse{CommittedSize: int64(len(data))})
}

func (f byteStream) QueryWriteStatus(_ context.Context, req *bspb.QueryWriteStatusRequest) (*bspb.QueryWriteStatusResponse, error) {
	if f.now().NoResume {
		return nil, status.Error(codes.Unimplemented, "no QueryWriteStatus")
	}
	d, _, err := f.parse(writeName, req.ResourceName)
	if err != nil {
		return nil, err
	}
	if _, ok := f.blob(d); ok {
		return &bspb.QueryWriteStatusResponse{CommittedSize: d.SizeBytes, Complete: true}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	data, ok := f.partial[req.ResourceName]
	if !ok {
		return nil, status.Error(codes.NotFound, "no such write")
	}
	return &bspb.QueryWriteStatusResponse{CommittedSize: int64(len(data))}, nil
}
