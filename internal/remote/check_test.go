package remote_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func TestWrongBytesAreRefusedAndReplaced(t *testing.T) {
	for _, size := range []int{10, 1 << 20} {
		data := cachetest.Bytes("blob", size)
		blob, other := remote.BlobOf(data), remote.BlobOf([]byte("of the same result"))
		for name, wrong := range map[string][]byte{
			"other": cachetest.Bytes("other", size), "short": data[:size-1], "none": nil, "long": append(slices.Clone(data), 0),
		} {
			var replaced []bool
			s := &server{download: sends(wrong, len(wrong), 0), upload: func(_ context.Context, blobs []remote.Blob) error {
				for _, b := range blobs {
					replaced = append(replaced, b.Replace)
				}
				return nil
			}}
			g := s.guard()
			for range 20 {
				var got cachetest.Buffer
				if err := g.Download(t.Context(), blob.Digest, &got); remote.KindOf(err) != remote.Corrupt || len(got.Data) > size {
					t.Fatalf("%s: %d bytes of %d, and %v", name, len(got.Data), size, err)
				}
			}
			s.warned(t, "the cache sent wrong bytes: blob "+blob.Digest.Hex())
			for range 2 {
				_ = g.Upload(t.Context(), []remote.Blob{other, blob, remote.BlobOf(nil), blob})
			}
			if !slices.Equal(replaced, []bool{true, true, false, false}) {
				t.Errorf("%s: replaced %v", name, replaced)
			}
		}
	}
}

func TestAServerThatIsAllDamageIsWrittenOverAndNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replaced := 0
		s := &server{download: sends([]byte("x"), 1, 0), upload: func(_ context.Context, blobs []remote.Blob) error {
			if blobs[0].Replace {
				replaced++
			}
			return nil
		}}
		g := s.guard()
		for i := range 200 {
			blob := remote.BlobOf(fmt.Append(nil, i))
			if _, err := g.Result(t.Context(), action); err == nil {
				_ = g.Download(t.Context(), blob.Digest, new(cachetest.Buffer))
			}
			_ = g.Upload(t.Context(), []remote.Blob{blob})
		}
		if hits := g.Stats().Hits; hits != 32 || replaced != 200 {
			t.Errorf("%d were asked for, and %d replaced", hits, replaced)
		}
		s.warned(t, "wrong bytes")
		time.Sleep(61 * time.Second)
		if _, err := g.Result(t.Context(), action); err != nil {
			t.Errorf("a minute later: %v", err)
		}
	})
}

func TestABrokenDownloadStartsAgainAndItsWriterIsCutOff(t *testing.T) {
	data := []byte("0123456789")
	var first io.WriterAt
	s := &server{download: func(_ context.Context, w io.WriterAt) error {
		if first == nil {
			first = w
			_, _ = w.WriteAt([]byte("xxx"), 0)
			return fault(remote.Unavailable)
		}
		_, err := w.WriteAt(data, 0)
		_, _ = first.WriteAt([]byte("late"), 3)
		return err
	}}
	g := s.guard()
	var got cachetest.Buffer
	if err := g.Download(t.Context(), remote.DigestOf(data), &got); err != nil || !bytes.Equal(got.Data, data) {
		t.Errorf("got %q, %v", got.Data, err)
	}
	if want := (remote.Stats{Downloads: 1, DownloadedBytes: 10, Retries: 1}); g.Stats() != want {
		t.Errorf("got %+v", g.Stats())
	}
	s.warned(t)
}

func TestOnlyTheEmptyBlobHasNoBytes(t *testing.T) {
	s := &server{}
	g := s.guard()
	if err := g.Download(t.Context(), remote.DigestOf(nil), nil); err != nil {
		t.Error(err)
	}
	if err := g.Download(t.Context(), remote.Digest{Hash: action.Hash}, nil); remote.KindOf(err) != remote.Corrupt {
		t.Error(err)
	}
}

type fullDisk struct{}

var errFullDisk = errors.New("no space")

func (fullDisk) WriteAt([]byte, int64) (int, error) { return 0, errFullDisk }

func TestAFailureHereIsNotTheServers(t *testing.T) {
	s := &server{download: func(_ context.Context, w io.WriterAt) error {
		_, _ = w.WriteAt([]byte("a"), 0)
		return fault(remote.Unavailable)
	}}
	if err := s.guard().Download(t.Context(), action, fullDisk{}); !errors.Is(err, errFullDisk) || s.calls.Load() != 1 {
		t.Errorf("%v, after %d calls", err, s.calls.Load())
	}
	s.warned(t)
}

func TestABlobThatHasChangedIsNeverSentWhole(t *testing.T) {
	var sent []byte
	s := &server{upload: func(_ context.Context, blobs []remote.Blob) error {
		r, _ := blobs[0].Open()
		var err error
		sent, err = io.ReadAll(r)
		return err
	}}
	g, digest := s.guard(), remote.DigestOf([]byte("before"))
	for _, now := range []string{"behind", "be", "afterwards"} {
		err := g.Upload(t.Context(), []remote.Blob{{Digest: digest, Open: remote.BlobOf([]byte(now)).Open}})
		if err == nil || !strings.Contains(err.Error(), "changed on this machine") || len(sent) >= 6 {
			t.Errorf("%s: sent %q, and %v", now, sent, err)
		}
	}
	if err := g.Upload(t.Context(), []remote.Blob{remote.BlobOf([]byte("before"))}); err != nil || string(sent) != "before" {
		t.Errorf("sent %q, and %v", sent, err)
	}
	if want := (remote.Stats{Uploads: 1, UploadedBytes: 6}); g.Stats() != want {
		t.Errorf("got %+v", g.Stats())
	}
}

func TestAServersWordsStayOnOneShortLine(t *testing.T) {
	s := &server{result: func(context.Context) error { return errors.New("\x1b[2J\n" + strings.Repeat("é", 1<<16)) }}
	_, _ = s.guard().Result(t.Context(), action)
	s.warned(t, "see the server's log.")
	if w := s.warnings[0]; len(w) > 2000 || strings.ContainsAny(w, "\x1b\n") {
		t.Errorf("%q", w)
	}
}

func FuzzReadResult(f *testing.F) {
	f.Add([]byte("\x12\x05\x0a\x03out"))
	f.Add([]byte("<html>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		result, err := remote.ReadResult(t.Context(), bytes.NewReader(data))
		if (result == nil) == (err == nil) || err != nil && len(data) > 0 && remote.KindOf(err) != remote.Corrupt {
			t.Errorf("%v, %v", result, err)
		}
	})
}
