package ogg

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"os/exec"
	"testing"

	"github.com/abuild/abuild/internal/source/sound"
	"github.com/abuild/abuild/internal/testenv"
)

const encodedFrames = 40001

func encode(t testing.TB) []byte {
	cmd := exec.Command(testenv.Program(t, "oggenc"), "-Q", "--serial=1", "-r", "-C1", "-R8000", "-")
	cmd.Stdin = io.LimitReader(rand.NewChaCha8([32]byte{}), 2*encodedFrames)
	file, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// reseal edits each whole page, and gives it the right checksum.
func reseal(file []byte, edit func(page []byte)) []byte {
	file = bytes.Clone(file)
	for b := file; len(b) > 27 && len(b) >= 27+int(b[26]); {
		size := 27 + int(b[26])
		for _, n := range b[27:size] {
			size += int(n)
		}
		if size > len(b) {
			break
		}
		edit(b[:size])
		binary.LittleEndian.PutUint32(b[22:], checksum(b[:size]))
		b = b[size:]
	}
	return file
}

func walkBytes(file []byte) (*sound.Stream, error) {
	return Walk(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func TestAStreamNeedNotStartAtZero(t *testing.T) {
	for shift, skip := range map[int64]int64{0: 0, 1 << 33: 0, -100: 100} {
		s, err := walkBytes(reseal(encode(t), func(page []byte) {
			if granule := int64(binary.LittleEndian.Uint64(page[6:])); granule > 0 {
				binary.LittleEndian.PutUint64(page[6:], uint64(granule+shift))
			}
		}))
		if err != nil || s.Skip != skip || s.Frames != encodedFrames-skip {
			t.Errorf("shifted by %d: %+v, %v", shift, s, err)
		}
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(encode(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := walkBytes(reseal(data, func([]byte) {}))
		if err == nil && (s.Frames < 0 || s.Frames > 4096*int64(len(data))) {
			t.Fatalf("%d frames from %d bytes", s.Frames, len(data))
		}
	})
}
