package courier

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/actions/internal/cache"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
)

func TestANameIsOfTheDigestedBytes(t *testing.T) {
	dir := t.TempDir()
	local, path := cache.Open(dir), filepath.Join(dir, "source")
	defer local.Close()
	data, other := bytes.Repeat([]byte("a"), worthKeeping), bytes.Repeat([]byte("b"), worthKeeping)
	blob := Local{digest.Of(data), int64(len(data))}
	write := func(data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	c := New(local)
	for _, wrong := range [][]byte{other, data[1:]} {
		write(wrong)
		if d, err := c.Name(blob, path); !errors.Is(err, ErrMoved) {
			t.Fatalf("other bytes were named %v, %v", d, err)
		}
	}
	write(data)
	offered, err := c.Offer(blob, path)
	if err != nil || offered.Digest != remote.DigestOf(data) {
		t.Fatalf("got %v, %v", offered.Digest, err)
	}

	closed, err := offered.Open()
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	if _, err := io.ReadAll(closed); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a reader that was closed gave %v", err)
	}

	write(other)
	r, err := offered.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if sent, err := io.ReadAll(r); !errors.Is(err, ErrMoved) || len(sent) >= len(data) {
		t.Errorf("%d other bytes were offered, with %v", len(sent), err)
	}
	if d, err := New(local).Name(blob, path); err != nil || d != offered.Digest {
		t.Errorf("the next build had to read the file: %v, %v", d, err)
	}
}
