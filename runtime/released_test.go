package runtime_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// The files in testdata/releases stand for what players have. If this fails, mend the
// runtime: the files are never made again. loaded.txt has what that release's runtime
// read from them, after each line of mounts.
func TestReleasedPaksStillLoad(t *testing.T) {
	folders, _ := filepath.Glob(testenv.Repo("testdata", "releases", "*.*.*"))
	if len(folders) == 0 {
		t.Fatal("there is no release's folder")
	}
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		for _, folder := range folders {
			in := func(name string) string { return filepath.Join(folder, m.Endian(), name) }
			mountsWithItsKey(t, m, filepath.Join(folder, "key.pub.pem"), in("game.pak"), in("patch.pak"))
			loaded, err := os.ReadFile(filepath.Join(folder, "loaded.txt"))
			check(t, err)
			for block := range strings.SplitSeq(strings.TrimSuffix(string(loaded), "\n"), "\n\n") {
				want := strings.Split(block, "\n")
				if codec := strings.TrimSuffix(want[0], ".pak"); codec == "lz4" || codec == "zstd" {
					if m.NeedCompression(t); !slices.Contains(m.Compressions(), codec) {
						continue
					}
				}
				var mounts []string
				for name := range strings.FieldsSeq(want[0]) {
					mounts = append(mounts, in(name))
				}
				if diff := cmp.Diff(want[1:], loadEverything(t, m, mounts...)); diff != "" {
					t.Errorf("%s, %s: %s", filepath.Base(folder), want[0], diff)
				}
			}
		}
	})
}

func mountsWithItsKey(t *testing.T, m *ctest.Machine, keyFile, pak, patch string) {
	text, err := os.ReadFile(keyFile)
	check(t, err)
	block, _ := pem.Decode(text)
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	check(t, err)
	keys := fileMaker(t)(slices.Repeat(key.(ed25519.PublicKey), 2))
	got := m.Build(t, "testdata/signed.c").Run(t, keys, "follow", "new", "all "+pak, "all "+patch, "load data/farewell.lines")
	if got != strings.Repeat("AB_OK \n", 4) {
		t.Errorf("with its key, mounting %s and its patch gives\n%s", pak, got)
	}
}
