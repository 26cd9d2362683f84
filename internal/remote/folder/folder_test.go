package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Cache {
	c, err := Open(path)
	must(t, err)
	return c
}

// store keeps a blob, and a result under the blob's own digest.
func store(t *testing.T, c remote.Cache, text string) remote.Digest {
	t.Helper()
	blob := remote.BlobOf([]byte(text))
	must(t, c.Upload(t.Context(), []remote.Blob{blob}))
	must(t, c.PutResult(t.Context(), blob.Digest, &repb.ActionResult{StdoutDigest: blob.Digest.Proto()}))
	return blob.Digest
}

func TestConformance(t *testing.T) {
	cachetest.Run(t, func(t *testing.T) remote.Cache { return open(t, filepath.Join(t.TempDir(), "not", "made")) })
}

func TestTheLayoutIsBazelsAndNothingElseIsLeft(t *testing.T) {
	root := t.TempDir()
	store(t, open(t, root), "abc")
	var got []string
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			got = append(got, name)
		}
		return err
	}))
	const abc = "ba/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	if strings.Join(got, " ") != "ac/"+abc+" cas/"+abc {
		t.Error(got)
	}
}

func TestDamageIsMendedByTheNextUpload(t *testing.T) {
	c := open(t, t.TempDir())
	g := remote.Guard(c, remote.Options{Patience: time.Minute})
	d := store(t, g, "right")
	for _, wrong := range []string{"wrong", "ri", "right and more", ""} {
		must(t, os.WriteFile(c.path(blobs, d), []byte(wrong), 0o666))
		must(t, os.WriteFile(c.path(results, d), []byte(wrong), 0o666))
		if _, err := g.Result(t.Context(), d); err == nil {
			t.Errorf("%q is a result", wrong)
		}
		if err := g.Download(t.Context(), d, new(cachetest.Buffer)); remote.KindOf(err) != remote.Corrupt {
			t.Errorf("%q: %v", wrong, err)
		}
		store(t, g, "right")
		_, err := g.Result(t.Context(), d)
		must(t, errors.Join(err, g.Download(t.Context(), d, new(cachetest.Buffer))))
	}
}

func TestAFolderThatIsNotThereIsExplained(t *testing.T) {
	dir := t.TempDir()
	file, unmounted := filepath.Join(dir, "file"), filepath.Join(dir, "unmounted")
	must(t, os.WriteFile(file, nil, 0o666))
	reader, err := OpenReadOnly(unmounted)
	must(t, err)
	for _, c := range []*Cache{reader, open(t, file), open(t, filepath.Join(file, "below"))} {
		var warning string
		_, _ = remote.Guard(c, remote.Options{Patience: time.Minute, Warn: func(w string) { warning = w }}).Result(t.Context(), remote.Digest{})
		if !strings.Contains(warning, dir) || !strings.Contains(warning, "mounted") {
			t.Errorf("%s: %q", c.root, warning)
		}
	}
	if _, err := os.Stat(unmounted); err == nil {
		t.Error("a reader made the folder")
	}
}

func TestAFolderThatWasEmptiedIsUsedAgain(t *testing.T) {
	c := open(t, filepath.Join(t.TempDir(), "cache"))
	store(t, c, "before")
	must(t, os.RemoveAll(c.root))
	must(t, c.Download(t.Context(), store(t, c, "after"), new(cachetest.Buffer)))
}

func TestTrimKeepsWhatWasUsedAndWhatIsNotOurs(t *testing.T) {
	c := open(t, t.TempDir())
	unused, read, sentAgain := store(t, c, "unused"), store(t, c, "read"), store(t, c, "sent again")
	beside := func(name string) string { return filepath.Join(filepath.Dir(c.path(blobs, unused)), name) }
	must(t, os.WriteFile(beside("notes.txt"), nil, 0o666))
	must(t, os.WriteFile(beside(".abuild-1.tmp"), nil, 0o666))
	must(t, filepath.WalkDir(c.root, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -31))
	}))
	must(t, os.WriteFile(beside(".abuild-2.tmp"), nil, 0o666))
	_, err := c.Result(t.Context(), read)
	must(t, errors.Join(err, c.Download(t.Context(), read, new(cachetest.Buffer))))
	store(t, c, "sent again")

	got, err := Trim(t.Context(), c.root, 30*24*time.Hour)
	if want := (Trimmed{Files: 3, Bytes: 6 + 70, KeptFiles: 5, KeptBytes: 4 + 10 + 2*70}); got != want || err != nil {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	for path, kept := range map[string]bool{
		c.path(blobs, unused): false, c.path(results, unused): false, beside(".abuild-1.tmp"): false,
		c.path(blobs, read): true, c.path(results, read): true, c.path(blobs, sentAgain): true, beside("notes.txt"): true,
	} {
		if _, err := os.Stat(path); (err == nil) != kept {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := Trim(t.Context(), filepath.Join(c.root, "mistyped"), 0); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}
