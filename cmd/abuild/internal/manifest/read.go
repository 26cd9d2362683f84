package manifest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/units"
)

// Read takes a file or a pipe.
func Read(ctx context.Context, path string) (*ledger.Manifest, error) {
	text, err := manifestText(ctx, path)
	if err != nil {
		return nil, err
	}
	m, err := ledger.Decode(text)
	if err != nil {
		return nil, badManifest(path, err)
	}
	return m, nil
}

func badManifest(path string, err error) error {
	m := diag.From(err)
	m.File, m.Text = path, "not a manifest that abuild can use: "+m.Text
	if m.Fix == "" {
		m.Fix = "give a file that `abuild LABEL --manifest FILE` wrote"
	}
	return m
}

// manifestText reads a file or a pipe.
func manifestText(ctx context.Context, path string) ([]byte, error) {
	const limit = ledger.MaxManifest
	f, err := os.Open(path)
	if err != nil {
		return nil, diag.Errorf(path, "cannot read it: %v", errors.Unwrap(err))
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	tooLarge := badManifest(path, errors.New("it is over "+units.Size(limit)))
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf(path, "cannot read it: %v", errors.Unwrap(err)))
	} else if len(text) > limit {
		return nil, tooLarge
	}
	return text, nil
}
