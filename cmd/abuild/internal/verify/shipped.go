package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/cmd/abuild/internal/manifest"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/pak"
)

// shippedFile is one that was found among a manifest's outputs.
type shippedFile struct {
	Path   string `json:"path"`
	Output string `json:"output"`
	// PublicKey is that of a signature which was added to the output, and which holds.
	PublicKey string `json:"public_key,omitempty"`
}

// Shipped looks for each file among a manifest's outputs.
func (v *Verification) Shipped(ctx context.Context, file string, names []string) error {
	m, err := manifest.Read(ctx, file)
	if err != nil {
		return err
	}
	var lines []string
	for _, name := range names {
		s, err := findShipped(ctx, m.Outputs, name)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			v.fail(diag.Errorf(name, "not an output in %s: %v", file, err))
			continue
		}
		line := name + " is " + s.Output
		if s.PublicKey != "" {
			line += ", signed with " + s.PublicKey
		}
		v.Result.Shipped, lines = append(v.Result.Shipped, s), append(lines, line)
	}
	v.Verdict = strings.Join(lines, "\n")
	return nil
}

// findShipped matches a file by its bytes. Signing only appends to a pak, so a signed
// one starts with its output, and the reader vouches for the rest.
func findShipped(ctx context.Context, outputs []ledger.Output, name string) (shippedFile, error) {
	s := shippedFile{Path: name}
	sum, err := hashStart(ctx, name, -1)
	if err != nil {
		return s, fmt.Errorf("cannot read it: %w", err)
	}
	if s.Output = outputWith(outputs, sum, name); s.Output != "" {
		return s, nil
	}
	errDiffers := errors.New("none has its SHA-256")
	r, err := pak.Open(name)
	if err != nil {
		return s, errDiffers
	}
	defer r.Close()
	info, err := r.Info()
	if err != nil || info.Key == nil {
		return s, errDiffers
	}
	if err := r.Verify(ctx, info.Key); err != nil {
		return s, fmt.Errorf("it is damaged: %w", err)
	}
	if sum, err = hashStart(ctx, name, unsignedSize(name, outputs)); err != nil {
		return s, err
	}
	if s.Output = outputWith(outputs, sum, name); s.Output == "" {
		return s, errors.New("none has its SHA-256, even without its signature")
	}
	s.PublicKey = fmt.Sprintf("%x", []byte(info.Key))
	return s, nil
}

// outputWith returns the name of an output with a digest: of several, one that is named alike.
func outputWith(outputs []ledger.Output, sum [32]byte, name string) (found string) {
	for _, o := range slices.Backward(outputs) {
		if o.SHA256 == sum && (found == "" || path.Base(o.Name) == filepath.Base(name)) {
			found = cmp.Or(o.Name, "_")
		}
	}
	return found
}

// unsignedSize returns the size among the outputs' at which a signed pak is a whole
// unsigned one, or else -1.
func unsignedSize(name string, outputs []ledger.Output) int64 {
	f, err := os.Open(name)
	if err != nil {
		return -1
	}
	defer f.Close()
	for _, o := range outputs {
		if r, err := pak.NewReader(io.NewSectionReader(f, 0, max(0, o.Size)), max(0, o.Size)); err == nil {
			if info, err := r.Info(); err == nil && info.Key == nil {
				return o.Size
			}
		}
	}
	return -1
}
