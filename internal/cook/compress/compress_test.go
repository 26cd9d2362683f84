package compress

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/chunked"
	"github.com/abuild/abuild/internal/cook"
)

func TestCook(t *testing.T) {
	plain := bytes.Repeat([]byte("forest "), 1000)
	for options, m := range map[string]chunked.Method{`{"compression": "lz4"}`: chunked.LZ4, `{"compression": "zstd"}`: chunked.Zstd} {
		out, _, err := Cooker.Run([]byte(options), cook.Platform{Endian: "big"}, 2, 1, plain)
		if err != nil {
			t.Fatal(err)
		}
		var back bytes.Buffer
		err = chunked.Decode(&back, io.NewSectionReader(bytes.NewReader(out[0]), 0, int64(len(out[0]))), m, int64(len(plain)))
		if err != nil || !bytes.Equal(back.Bytes(), plain) {
			t.Errorf("%s: no round trip: %v", options, err)
		}
		if out, _, err = Cooker.Run([]byte(options), cook.Platform{}, 2, 1, []byte("short")); err != nil || len(out[0]) != 0 {
			t.Errorf("%s: with nothing to save, got %q, %v", options, out, err)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for options, want := range map[string]string{
		`{"compression": "gzip"}`: `use "lz4" or "zstd"`,
		`{"level": 3}`:            `unknown option "level"`,
	} {
		if _, err := Cooker.Prepare([]byte(options), cook.Platform{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", options, err, want)
		}
	}
}
