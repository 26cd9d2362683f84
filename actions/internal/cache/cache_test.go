package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/digest"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Cache {
	c := Open(dir)
	t.Cleanup(c.Close)
	return c
}

// entrySize is that of a result with one blob, as put makes it.
const (
	blobSize  = 9 << 12
	entrySize = 10 << 12
)

func blobOf(name rune) []byte { return bytes.Repeat([]byte{byte(name)}, blobSize) }

// put stores a result that holds one blob, as if both were this many hours old.
func put(t testing.TB, c *Cache, key, blob rune, hours int) {
	d, err := c.PutBytes(blobOf(blob))
	must(t, err)
	must(t, c.PutResult(Key{byte(key)}, []digest.Digest{d}, []byte{byte(key)}))
	then := time.Now().Add(-time.Duration(hours) * time.Hour)
	must(t, os.Chtimes(c.entry("results", digest.Digest{byte(key)}), then, then))
	must(t, os.Chtimes(c.BlobPath(d), then, then))
}

// holds requires that of the names a to z, the cache has these results and blobs.
func holds(t *testing.T, c *Cache, results, blobs string) {
	t.Helper()
	for name := 'a'; name <= 'z'; name++ {
		_, _, hasResult := c.readResult(Key{byte(name)})
		_, err := os.Stat(c.BlobPath(digest.Of(blobOf(name))))
		if hasResult != strings.ContainsRune(results, name) || (err == nil) != strings.ContainsRune(blobs, name) {
			t.Errorf("%c: result %v, blob %v; want results %q and blobs %q", name, hasResult, err == nil, results, blobs)
		}
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	c := open(t, t.TempDir())
	for i, name := range "abcd" {
		put(t, c, name, name, 10-i)
	}
	c.Result(Key{'a'})
	before, after, err := c.Trim(2 * entrySize)
	if must(t, err); before != 4*entrySize || after != 2*entrySize {
		t.Errorf("%d bytes became %d", before, after)
	}
	holds(t, c, "ad", "ad")
}

func TestABlobStaysWhileAnyResultHoldsIt(t *testing.T) {
	c := open(t, t.TempDir())
	put(t, c, 'a', 'x', 3)
	put(t, c, 'b', 'y', 2)
	put(t, c, 'c', 'x', 1)
	_, _, err := c.Trim(entrySize)
	must(t, err)
	holds(t, c, "c", "x")
}

func TestWhatTheLastBuildUsedIsKeptPastTheLimit(t *testing.T) {
	c := open(t, t.TempDir())
	for i, name := range "abc" {
		put(t, c, name, name, 10-i)
	}
	must(t, c.Account(entrySize, func() []Key { return []Key{{'a'}, {'b'}} }))
	holds(t, c, "ab", "ab")
}

func TestABlobWithNoResultIsKeptOnlyWhileItIsNew(t *testing.T) {
	c := open(t, t.TempDir())
	put(t, c, 'a', 'a', 1)
	must(t, os.WriteFile(c.entry("results", digest.Digest{'a'}), []byte("damaged"), 0o666))
	_, err := c.PutBytes(blobOf('b'))
	must(t, err)
	_, _, err = c.Trim(entrySize)
	must(t, err)
	holds(t, c, "", "b")
}

func TestTheSizeIsSummedOverProcessesAndSurvivesDamage(t *testing.T) {
	for _, damage := range []bool{false, true} {
		dir := t.TempDir()
		var c *Cache
		for i, name := range "abcd" {
			c = open(t, dir)
			if put(t, c, name, name, 10-i); damage {
				must(t, os.WriteFile(filepath.Join(c.dir, "size"), []byte("-"), 0o666))
			}
			must(t, c.Account(3*entrySize, func() []Key { return nil }))
		}
		holds(t, c, "cd", "cd") // A trim leaves a tenth free.
	}
}

func TestWhatLiesInAnEntrysPlaceIsReplaced(t *testing.T) {
	d := digest.Of(blobOf('a'))
	for name, damage := range map[string]func(path string) error{
		"other bytes": func(path string) error { return os.WriteFile(path, blobOf('b'), 0o666) },
		"a folder":    func(path string) error { _ = os.Remove(path); return os.MkdirAll(path+"/x", 0o777) },
		"a file for a folder": func(path string) error {
			_ = os.RemoveAll(filepath.Dir(path))
			return os.WriteFile(filepath.Dir(path), nil, 0o666)
		},
	} {
		dir := t.TempDir()
		put(t, open(t, dir), 'a', 'a', 0)
		c := open(t, dir)
		must(t, damage(c.BlobPath(d)))
		must(t, damage(c.entry("results", digest.Digest{'a'})))
		if _, ok := c.Result(Key{'a'}); ok || c.Check(d) {
			t.Errorf("%s passed for an entry", name)
		}
		put(t, c, 'a', 'a', 0)
		if holds(t, c, "a", "a"); !open(t, dir).Check(d) {
			t.Errorf("%s was not replaced", name)
		}
	}
}

func TestOnlyTheScratchOfTheDeadIsSwept(t *testing.T) {
	dir := t.TempDir()
	alive, dead := open(t, dir), Open(dir)
	kept, err := alive.Scratch()
	must(t, err)
	swept, err := dead.Scratch()
	must(t, err)
	must(t, dead.lock.Close())
	_, err = open(t, dir).Scratch()
	must(t, err)
	_, keptErr := os.Stat(kept)
	if _, sweptErr := os.Stat(swept); keptErr != nil || sweptErr == nil {
		t.Errorf("the live one: %v; the dead one: %v", keptErr, sweptErr)
	}
}

func FuzzParseResult(f *testing.F) {
	c := open(f, f.TempDir())
	put(f, c, 'a', 'a', 0)
	file, err := os.ReadFile(c.entry("results", digest.Digest{'a'}))
	must(f, err)
	f.Add(file[:len(file)-len(digest.Digest{})], uint(0))
	f.Fuzz(func(t *testing.T, body []byte, bit uint) {
		// With a right checksum, the input gets as far as the parser.
		sum := digest.Of(body)
		sealed := append(bytes.Clone(body), sum[:]...)
		blobs, data, ok := parseResult(Key{'a'}, sealed)
		if bytes.Equal(sealed, file) && (!ok || len(blobs) != 1 || string(data) != "a") {
			t.Errorf("a good result read as %v, %q, %v", blobs, data, ok)
		}
		if _, _, asOther := parseResult(Key{'b'}, sealed); ok && asOther {
			t.Error("one result passed for two keys")
		}
		sealed[bit/8%uint(len(sealed))] ^= 1 << (bit % 8)
		if _, _, ok := parseResult(Key{'a'}, sealed); ok {
			t.Error("a flipped bit was not noticed")
		}
	})
}

func TestABlobThatAResultHoldsManyTimesCountsOnce(t *testing.T) {
	c := open(t, t.TempDir())
	put(t, c, 'b', 'b', 2)
	d, err := c.PutBytes(blobOf('a'))
	must(t, err)
	must(t, c.PutResult(Key{'a'}, []digest.Digest{d, d, d}, []byte{'a'}))
	_, after, err := c.Trim(entrySize)
	if must(t, err); after != entrySize {
		t.Errorf("%d bytes are left, want %d", after, entrySize)
	}
	holds(t, c, "a", "a")
}
