// Package folder is a cache in a folder that a team shares, usually on a network drive.
//
// It has the layout of Bazel's disk cache: ac/ for results and cas/ for blobs, each file
// named by its hash, in a folder named by the first two digits.
//
// There are no locks, which network drives get wrong. A file is written under a random name
// beside its place and then renamed, which NFS and SMB do at the server in one step. Writers
// of one name have the same thing to say, so it does not matter who wins. A file's time is
// that of its last use, by which [Trim] goes.
package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
)

const (
	results, blobs = "ac", "cas"
	// touchAfter spares the drive a write for each read.
	touchAfter = time.Hour
)

// Cache implements [remote.Cache].
type Cache struct {
	root      string
	readOnly  bool
	mode      atomic.Pointer[fs.FileMode] // the root's, once it has been seen
	slots     remote.Slots
	abandoned atomic.Int32
}

// Open does not touch the drive. The folder is made when it is first used.
func Open(path string) (*Cache, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return &Cache{root: root, slots: make(remote.Slots, maxThreads)}, nil
}

// OpenReadOnly is [Open] for a machine that only reads: a missing folder is a fault, and no
// file's time is changed.
func OpenReadOnly(path string) (*Cache, error) {
	c, err := Open(path)
	if err == nil {
		c.readOnly = true
	}
	return c, err
}

func (c *Cache) path(kind string, d remote.Digest) string {
	name := d.Hex()
	return filepath.Join(c.root, kind, name[:2], name)
}

// Result implements [remote.Cache].
func (c *Cache) Result(ctx context.Context, action remote.Digest) (*repb.ActionResult, error) {
	var result *repb.ActionResult
	err := c.read(ctx, c.path(results, action), func(r io.Reader) (err error) {
		result, err = remote.ReadResult(ctx, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Download implements [remote.Cache]. If ctx ends while the drive hangs, w may get one more write.
func (c *Cache) Download(ctx context.Context, blob remote.Digest, w io.WriterAt) error {
	if blob.Size == 0 {
		return nil
	}
	return c.read(ctx, c.path(blobs, blob), func(r io.Reader) error {
		return remote.Copy(io.NewOffsetWriter(w, 0), r, blob.Size)
	})
}

func (c *Cache) read(ctx context.Context, path string, use func(io.Reader) error) error {
	return c.aside(ctx, func() error {
		if _, err := c.rootMode(); err != nil {
			return err
		}
		f, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return remote.ErrMissing
		} else if err != nil {
			return err
		}
		defer f.Close()
		if err := use(cancellable{ctx, f}); err != nil {
			return err
		}
		if info, err := f.Stat(); err == nil {
			c.markUsed(path, info)
		}
		return nil
	})
}

func (c *Cache) markUsed(path string, info fs.FileInfo) {
	if !c.readOnly && time.Since(info.ModTime()) > touchAfter {
		_ = touch(path) // a drive that may only be read still serves
	}
}

// PutResult implements [remote.Cache].
func (c *Cache) PutResult(ctx context.Context, action remote.Digest, result *repb.ActionResult) error {
	data, err := proto.Marshal(result)
	if err != nil {
		return err
	}
	return c.aside(ctx, func() error {
		return c.write(c.path(results, action), bytes.NewReader(data), int64(len(data)))
	})
}

// Upload implements [remote.Cache].
func (c *Cache) Upload(ctx context.Context, list []remote.Blob) error {
	return remote.EachBlob(ctx, list, func(ctx context.Context, b remote.Blob) error {
		return c.aside(ctx, func() error {
			path := c.path(blobs, b.Digest)
			if info, err := os.Stat(path); err == nil && info.Size() == b.Digest.Size && !b.Replace {
				c.markUsed(path, info)
				return nil
			}
			r, err := b.Open()
			if err != nil {
				return err
			}
			defer r.Close()
			return c.write(path, cancellable{ctx, r}, b.Digest.Size)
		})
	})
}

// Close implements [remote.Cache].
func (c *Cache) Close() error { return nil }

// rootMode returns the permissions of the folder, which it makes if need be.
func (c *Cache) rootMode() (fs.FileMode, error) {
	if mode := c.mode.Load(); mode != nil {
		return *mode, nil
	}
	info, err := os.Stat(c.root)
	if errors.Is(err, fs.ErrNotExist) && !c.readOnly {
		if err = os.MkdirAll(c.root, 0o777); err == nil {
			info, err = os.Stat(c.root)
		}
	}
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file", c.root)
	}
	if err != nil {
		return 0, &remote.Fault{Kind: remote.Refused, Err: fmt.Errorf("there is no folder to use: %w", err),
			Fix: "Check the path and that its drive is mounted, or have the folder made"}
	}
	mode := info.Mode() & (fs.ModePerm | fs.ModeSetgid)
	c.mode.Store(&mode)
	return mode, nil
}
