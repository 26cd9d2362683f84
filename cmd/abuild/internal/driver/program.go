package driver

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/digest"
)

// programDigest identifies this executable. Go puts a hash of its content, the build
// ID, near its start, which spares reading it all on every build.
var programDigest = sync.OnceValue(func() digest.Digest {
	path, err := os.Executable()
	var f *os.File
	if err == nil {
		f, err = os.Open(path)
	}
	if err != nil {
		return digest.Of([]byte(time.Now().String())) // so that no saved graph is trusted
	}
	defer f.Close()
	start := make([]byte, 32<<10)
	n, _ := f.ReadAt(start, 0)
	if start = start[:n]; hasBuildID(start) {
		return digest.Of(start)
	}
	whole, _, _ := digest.Copy(io.Discard, f)
	return whole
})

// hasBuildID looks for the ELF note of an ID of four parts, or for the text that
// other formats have.
func hasBuildID(start []byte) bool {
	for _, mark := range []string{"\x53\x00\x00\x00\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} {
		if _, rest, ok := bytes.Cut(start, []byte(mark)); ok && len(rest) >= 83 && bytes.Count(rest[:83], []byte("/")) == 3 {
			return true
		}
	}
	return false
}
