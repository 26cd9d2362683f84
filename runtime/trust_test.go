package runtime_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/internal/testenv/paktest"
	"github.com/abuild/abuild/pak"
)

// fileMaker returns a function that puts bytes in a file of their own, and gives its path.
func fileMaker(t *testing.T) func([]byte) string {
	dir, count := t.TempDir(), 0
	return func(data []byte) string {
		count++
		path := filepath.Join(dir, fmt.Sprint(count, ".pak"))
		check(t, os.WriteFile(path, data, 0o666))
		return path
	}
}

func pakBytesFor(t *testing.T, m *ctest.Machine, o pak.Options, c pak.Compression, items ...item) []byte {
	data, err := os.ReadFile(pakFor(t, m, "a.pak", o, c, items...))
	check(t, err)
	return data
}

func TestOldPlusPatchesReadsAsNew(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		p := m.Build(t, "testdata/chains.c")
		eachCompression(t, m, func(t *testing.T, c pak.Compression) {
			const releases = 6
			put := fileMaker(t)
			args := []string{put(paktest.Public(1)), fmt.Sprint(releases)}
			// Each machine and compression has histories of its own.
			first := uint64(pak.IDOf(t.Name())) % 1000
			for seed := first; seed < first+4; seed++ {
				paks := paktest.History(t, seed, releases, m.BigEndian, pak.None, c)
				for i, file := range paks {
					if i > 0 {
						args = append(args, put(paktest.Signed(t, paktest.Patch(t, paktest.Open(t, paks[i-1]), file), 1)))
					}
					args = append(args, put(paktest.Signed(t, file, 1)))
				}
			}
			p.Run(t, args...)
		})
	})
}

func TestSignedPaks(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		p, put := m.Build(t, "testdata/signed.c"), fileMaker(t)
		keys := put(slices.Concat(paktest.Public(2), paktest.Public(1)))
		small := pakBytesFor(t, m, pak.Options{Alignment: 32}, pak.None, raw("a", "b"), raw("b"))
		next := pakBytesFor(t, m, pak.Options{}, pak.None, raw("a"), raw("c"))
		patch := paktest.Patch(t, paktest.Open(t, small), next)
		signed, signedPatch := put(paktest.Signed(t, small, 1)), put(paktest.Signed(t, patch, 1))
		step := "13"
		if m == ctest.Native {
			step = "1"
		}
		p.Run(t, keys, "flip", signed, step, "a", "b")
		p.Run(t, keys, "starve", signed, signedPatch, "c")

		loose := t.TempDir()
		check(t, paktest.Open(t, small).Extract(t.Context(), loose, nil))
		script := slices.Concat([][2]string{
			{"new", "AB_OK"},
			{"mount " + put(small), "AB_ERROR_SIGNATURE .*is not signed"},
			{"mount " + put(paktest.Signed(t, small, 3)), "AB_ERROR_SIGNATURE .*not one of this game's"},
			{"mount " + loose, "AB_ERROR_SIGNATURE"},
			{"mount " + put(append(paktest.Signed(t, small, 1), 0)), "AB_ERROR_DAMAGED"},
			{"load a", "AB_ERROR_NOT_FOUND"},
			{"mount " + put(paktest.Signed(t, small, 2)), "AB_OK"},
			{"mount " + put(patch), "AB_ERROR_SIGNATURE .*is not signed"},
			{"mount " + put(paktest.Signed(t, withOtherOldDigest(t, m, patch), 1)), "AB_ERROR_MISSING_BASE"},
			{"mount " + signedPatch, "AB_OK"},
			{"load c", "AB_OK"},
			{"load b", "AB_ERROR_NOT_FOUND"},
			{"keyless", "AB_OK"},
			{"mount " + put(next), "AB_OK"},
			{"mount " + signedPatch, "AB_ERROR_MISSING_BASE"},
			{"keyless", "AB_OK"},
			{"mount " + put(small), "AB_OK"},
			{"mount " + signedPatch, "AB_OK"},
			{"load c", "AB_OK"},
		}, tamperings(t, m, put))
		args := []string{keys, "follow"}
		for _, step := range script {
			args = append(args, step[0])
		}
		lines := strings.Split(p.Run(t, args...), "\n")
		for i, step := range script {
			if !regexp.MustCompile("^" + step[1]).MatchString(lines[i]) {
				t.Errorf("step %d, %s: got %q, want %q", i, step[0], lines[i], step[1])
			}
		}
	})
}

// withOtherOldDigest makes a patch as if it were for another pak with the same checksum.
func withOtherOldDigest(t *testing.T, m *ctest.Machine, patch []byte) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if m.BigEndian {
		order = binary.BigEndian
	}
	// The patch has one page and one deletion, which follows the two digests.
	patch = slices.Clone(patch)
	deleted, _ := binary.Append(nil, order, uint64(pak.IDOf("b")))
	end := bytes.LastIndex(patch, deleted) + len(deleted)
	patch[end-len(deleted)-2*sha256.Size]++
	order.PutUint64(patch[end:], xxh3.Hash128(patch[192:end]).Lo)
	sum := xxh3.Hash128(patch[end : end+8]).Bytes()
	copy(patch[72:], sum[:])
	sum = xxh3.Hash128(patch[:176]).Bytes()
	copy(patch[176:], sum[:])
	check(t, paktest.Open(t, patch).Verify(t.Context()))
	return patch
}

// tamperings changes a pak whose tree has three levels. What is not used goes unnoticed
// until the whole is checked.
func tamperings(t *testing.T, m *ctest.Machine, put func([]byte) string) (script [][2]string) {
	items := []item{newItem("long", "raw", bytes.Repeat([]byte("0123456"), 100_000))}
	for i := range 300 {
		items = append(items, raw(fmt.Sprint("short ", i)))
	}
	unsigned := pakBytesFor(t, m, pak.Options{PageSize: 4096}, pak.None, items...)
	file := paktest.Signed(t, unsigned, 1)
	long, err := paktest.Open(t, file).Find(pak.IDOf("long"))
	check(t, err)
	const changed = "AB_ERROR_SIGNATURE .*has changed since it was signed"
	try := func(edit func(file []byte), steps ...[2]string) {
		edited := slices.Clone(file)
		edit(edited)
		path := put(edited)
		script = slices.Concat(script, [][2]string{{"new", "AB_OK"}, {"all " + path, changed}, {"mount " + path, "AB_OK"}}, steps)
	}
	try(func(file []byte) { file[long.Offset+300_000]++ },
		[2]string{"load long", changed + `.*long`}, [2]string{"load short 7", "AB_OK"},
		[2]string{"range 262134 long", "AB_OK"}, [2]string{"range 262135 long", changed}, [2]string{"range 524288 long", "AB_OK"})
	try(func(file []byte) { file[long.Offset-1]++ }, [2]string{"load long", "AB_OK"})
	try(func(file []byte) { file[bytes.Index(file, []byte("short 99\x00"))]++ }, [2]string{"load short 99", changed})

	// The hashes are made to fit, one level further each time.
	for levels := 1; levels <= 2; levels++ {
		try(func(file []byte) {
			entry := file[bytes.LastIndex(unsigned, []byte("short 50")):][:8]
			leaves, hash := file[len(unsigned)+112:], sha256.Sum256(entry)
			at := bytes.Index(leaves, hash[:])
			group := leaves[at/512*512:][:512]
			parent := sha256.Sum256(group)
			entry[0]++
			hash = sha256.Sum256(entry)
			copy(leaves[at:], hash[:])
			if hash = sha256.Sum256(group); levels == 2 {
				copy(leaves[bytes.Index(leaves, parent[:]):], hash[:])
			}
		}, [2]string{"load short 50", changed})
	}
	return append(script, [2]string{"all " + put(file), "AB_OK"}, [2]string{"load long", "AB_OK"})
}
