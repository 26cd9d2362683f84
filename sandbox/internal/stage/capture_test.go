package stage

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestCaptureKeepsBothEndsWithinItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 200).Draw(t, "limit")
		c := NewCapture(limit)
		var all []byte
		for _, chunk := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 500)).Draw(t, "chunks") {
			_, _ = c.Write(chunk)
			all = append(all, chunk...)
		}
		got, ends := c.Bytes(), min(limit/2, len(all))
		if len(all) <= limit && !bytes.Equal(got, all) || len(got) != min(limit, len(all)) || !bytes.HasPrefix(got, all[:ends]) ||
			!bytes.HasSuffix(got, all[len(all)-max(0, ends-40):]) {
			t.Fatalf("kept %q of %q", got, all)
		}
	})
}
