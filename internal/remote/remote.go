// Package remote is what abuild asks of a team's servers, in the terms of the Remote
// Execution API, whichever protocol carries it. It knows nothing of actions or assets.
//
//   - A [Cache] keeps results and blobs. Packages folder, httpcache and reapi are the three kinds.
//   - An [Executor] runs actions. Package reapi has it.
//   - Those are plain transports, which say what kind of [Fault] an error is. [Guard] adds
//     deadlines, retries, the checking of downloads, warnings and giving up.
//   - Package access has what a connection needs to be let in.
package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
)

// Digest names a blob.
type Digest struct {
	Hash [sha256.Size]byte
	Size int64
}

// DigestOf returns the digest of some bytes.
func DigestOf(data []byte) Digest { return Digest{sha256.Sum256(data), int64(len(data))} }

// ParseDigest checks a digest that a server sent.
func ParseDigest(p *repb.Digest) (Digest, error) {
	hash, err := hex.DecodeString(p.GetHash())
	if err != nil || len(hash) != sha256.Size || p.GetSizeBytes() < 0 {
		return Digest{}, errors.New("the server sent a digest that is not a SHA-256 and a size")
	}
	return Digest{[sha256.Size]byte(hash), p.GetSizeBytes()}, nil
}

// Hex is the hash in lower case.
func (d Digest) Hex() string { return hex.EncodeToString(d.Hash[:]) }

// Proto is the digest as a message holds it.
func (d Digest) Proto() *repb.Digest { return &repb.Digest{Hash: d.Hex(), SizeBytes: d.Size} }

// Blob is bytes to upload. Open is called only if the server lacks them, and again for each retry.
type Blob struct {
	Digest Digest
	Open   func() (io.ReadCloser, error)
	// Replace is set by [Guard] where the server's copy is damaged: send it without asking.
	Replace bool
}

// BlobOf returns a blob that is in memory.
func BlobOf(data []byte) Blob {
	return Blob{Digest: DigestOf(data), Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// ErrMissing says that a server has no such result or blob. It is no fault of the server's.
var ErrMissing = errors.New("not on the server")

// Cache is a store that a team shares. Its methods may be called from hundreds of goroutines,
// each about one action: gathering calls into batches is the cache's own affair. It never
// asks for or sends the empty blob.
type Cache interface {
	// Result returns what was stored for an action, or ErrMissing.
	Result(ctx context.Context, action Digest) (*repb.ActionResult, error)
	// PutResult stores a result, whose blobs, action and command have been uploaded.
	PutResult(ctx context.Context, action Digest, result *repb.ActionResult) error
	// Download writes a blob in order from the start of w, or returns ErrMissing. A retry
	// writes it again. After an error, w holds anything.
	Download(ctx context.Context, blob Digest, w io.WriterAt) error
	// Upload sends those of the blobs that the server lacks.
	Upload(ctx context.Context, blobs []Blob) error
	Close() error
}

// Executor is a farm. As a Cache it holds the inputs and outputs of what it runs.
type Executor interface {
	Cache
	// Execute runs an action, after uploading those of its blobs that the farm lacks: the
	// action, its command, and the folders and files of its input root. A command that ran
	// and failed is a response, and not an error.
	Execute(ctx context.Context, action Digest, blobs []Blob, skipCache bool) (*repb.ExecuteResponse, error)
}
