package digest

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/abuild/abuild/internal/testenv"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

var sizes = []int{0, 1, 240, 241, 256<<10 - 1, 256 << 10, 256<<10 + 1, 1 << 20}

func TestCopyGivesTheBytesAndTheirDigest(t *testing.T) {
	for _, size := range sizes {
		data := noise(size)
		var out bytes.Buffer
		d, n, err := Copy(&out, iotest.HalfReader(bytes.NewReader(data)))
		if err != nil || n != int64(size) || d != Of(data) || !bytes.Equal(out.Bytes(), data) {
			t.Errorf("%d bytes: got %v of %d, %v; want %v", size, d, n, err, Of(data))
		}
		if parsed, ok := Parse(d.String()); !ok || parsed != d {
			t.Errorf("%v parses as %v", d, parsed)
		}
	}
}

func TestDigestsAreThoseOfXxhsum(t *testing.T) {
	program := testenv.Program(t, "xxhsum")
	for _, size := range sizes {
		cmd := exec.Command(program, "-H2")
		cmd.Stdin = bytes.NewReader(noise(size))
		if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), Of(noise(size)).String()) {
			t.Errorf("%d bytes: xxhsum gave %s, %v; we gave %v", size, out, err, Of(noise(size)))
		}
	}
}
