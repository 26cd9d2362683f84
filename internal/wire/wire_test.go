package wire

import (
	"math"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/digest"
)

func FuzzReader(f *testing.F) {
	f.Add([]byte{4, 2, 'a', 0}, "text", int64(math.MinInt64))
	f.Add([]byte{0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f}, "", int64(-1))
	f.Fuzz(func(t *testing.T, data []byte, text string, n int64) {
		if texts := NewReader(data).Texts(); len(texts) > len(data) {
			t.Fatalf("%d bytes gave %d strings", len(data), len(texts))
		}
		var w Writer
		w.Bytes(data)
		w.Int64(n)
		w.Texts([]string{text, ""})
		w.Digest(digest.Of(data))
		read := func(r *Reader) bool {
			same := slices.Equal(r.Bytes(), data) && r.Int64() == n && slices.Equal(r.Texts(), []string{text, ""}) && r.Digest() == digest.Of(data)
			return same && r.Done()
		}
		if !read(NewReader(w)) {
			t.Fatal("what was written did not come back")
		}
		if read(NewReader(w[:len(w)-1])) {
			t.Fatal("a value that was cut short was taken as whole")
		}
	})
}
