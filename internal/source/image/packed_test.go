package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/testenv"
)

// packedCase is a small file and its texels, each written as four bytes.
type packedCase struct{ file, want string }

func littleEndian(values ...any) string {
	var out []byte
	for _, v := range values {
		out, _ = binary.Append(out, binary.LittleEndian, v) // All have a fixed size.
	}
	return string(out)
}

func checkPacked(t *testing.T, cases map[string]packedCase) {
	t.Helper()
	for name, c := range cases {
		img, err := upright([]byte(c.file))
		if err != nil || string(img.Pix) != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, img.Pix, err, []byte(c.want))
			continue
		}
		h, _ := ReadHeader(io.NewSectionReader(strings.NewReader(c.file), 0, int64(len(c.file))))
		for texel := range slices.Chunk(img.Pix, 4) {
			if h.Opaque && texel[3] != 255 {
				t.Errorf("%s: called opaque", name)
			}
		}
	}
}

// checkRefused wants each file refused in these words, with little allocated.
func checkRefused(t *testing.T, files map[string]string) {
	t.Helper()
	for file, want := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := upright([]byte(file))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 2<<20 {
			t.Errorf("%.40q: %v, after allocating %d bytes; want %q", file, err, used, want)
		}
	}
}

// checkWrittenByImageMagick uses a picture that takes several pieces and threads.
func checkWrittenByImageMagick(t *testing.T, format string, kinds ...string) {
	t.Helper()
	convert := testenv.Program(t, "convert")
	path := filepath.Join(t.TempDir(), "rose")
	for _, kind := range kinds {
		args := slices.Concat([]string{"rose:", "-sample", "431x307!"}, strings.Fields(kind), []string{format + ":" + path})
		if out, err := exec.Command(convert, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		want, err := exec.Command(convert, format[:3]+":"+path, "-auto-orient", "-depth", "8", "rgba:-").Output()
		if err != nil {
			t.Fatal(err)
		}
		data := readFile(t, path)
		img, err := upright(data)
		if err != nil || !slices.EqualFunc(img.Pix, want, func(a, b byte) bool { return max(a, b)-min(a, b) <= 1 }) {
			t.Errorf("%s %s differs from ImageMagick's reading (%v)", format, kind, err)
		}
		if _, err := upright(data[:len(data)*2/3]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("two thirds of %s %s: %v", format, kind, err)
		}
	}
}

const withGradedAlpha = "( -size 431x307 gradient: ) -compose CopyOpacity -composite"

func fuzzPacked(f *testing.F, cases map[string]packedCase) {
	for _, c := range cases {
		f.Add([]byte(c.file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
		h, err := ReadHeader(file)
		if err == nil && !h.HDR {
			_, err = h.Decode(file, 2)
		}
		if _, ok := errors.AsType[*cook.Problem](err); err != nil && !ok {
			t.Fatalf("not a problem with the input: %v", err)
		}
	})
}
