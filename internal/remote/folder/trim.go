package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Trimmed counts what [Trim] removed and left.
type Trimmed struct {
	Files, KeptFiles int
	Bytes, KeptBytes int64
}

// Trim removes what has not been used for some time. Builds may go on meanwhile: what they
// lose is a miss. It removes only files that are named as the cache names them, so a wrong
// path does no harm. It goes on past a file that it cannot remove, and returns the first error.
func Trim(ctx context.Context, path string, olderThan time.Duration) (Trimmed, error) {
	if _, err := os.ReadDir(path); err != nil {
		return Trimmed{}, err
	}
	if olderThan < 0 {
		return Trimmed{}, fmt.Errorf("an age of %v is in the future", olderThan)
	}
	t := trimmer{now: time.Now(), age: olderThan}
	// Results go first, so that none is seen without its blobs.
	for _, kind := range []string{results, blobs} {
		var group errgroup.Group
		group.SetLimit(16)
		for i := range 256 {
			group.Go(func() error { return t.folder(ctx, filepath.Join(path, kind, fmt.Sprintf("%02x", i))) })
		}
		t.fail(group.Wait())
	}
	return t.Trimmed, t.err
}

type trimmer struct {
	now time.Time
	age time.Duration

	mu sync.Mutex
	Trimmed
	err error
}

func (t *trimmer) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !errors.Is(err, fs.ErrNotExist) { // another trim was quicker
		t.err = cmp.Or(t.err, err)
	}
}

func (t *trimmer) folder(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	t.fail(err)
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		age, ours := t.ageLimit(e.Name())
		if !ours || !e.Type().IsRegular() {
			continue
		}
		info, err := e.Info()
		if err != nil {
			t.fail(err)
			continue
		}
		removed := false
		if t.now.Sub(info.ModTime()) > age {
			err := os.Remove(filepath.Join(dir, e.Name()))
			t.fail(err)
			removed = err == nil
		}
		t.count(removed, info.Size())
	}
	return nil
}

func (t *trimmer) ageLimit(name string) (age time.Duration, ours bool) {
	if strings.HasPrefix(name, ".abuild-") {
		return 24 * time.Hour, true // being written, or left by a machine that was switched off
	}
	return t.age, len(name) == 64 && strings.Trim(name, "0123456789abcdef") == ""
}

func (t *trimmer) count(removed bool, size int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if removed {
		t.Files++
		t.Bytes += size
	} else {
		t.KeptFiles++
		t.KeptBytes += size
	}
}
