package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// checkOutWithCRLF has Git check a folder out as it does on Windows.
func checkOutWithCRLF(t *testing.T, dir string, converted ...string) string {
	repository, to := t.TempDir(), t.TempDir()
	for _, line := range []string{"init -q", "-c core.compression=0 add -A", "-c core.autocrlf=true checkout-index -a --prefix="} {
		args := strings.Fields(line)
		if strings.HasSuffix(line, "=") {
			args[len(args)-1] += to + "/"
		}
		git := exec.Command(testenv.Program(t, "git"), args...)
		git.Dir = dir
		git.Env = []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + dir, "GIT_CONFIG_NOSYSTEM=1", "HOME=" + repository}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
	for _, ending := range converted {
		found := false
		orFatal(t, fs.WalkDir(os.DirFS(to), ".", func(name string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(name, ending) {
				var text []byte
				text, err = os.ReadFile(filepath.Join(to, name))
				found = found || bytes.Contains(text, []byte("\r\n")) && bytes.IndexByte(text, 0) < 0
			}
			return err
		}))
		if !found {
			t.Errorf("Git converted no file that ends in %s", ending)
		}
	}
	return to
}

// mustDifferOnlyInRaw returns how many raw assets differ.
func mustDifferOnlyInRaw(t *testing.T, lf, crlf cookedPaks) (raw int) {
	before, after := lf.entries(t), crlf.entries(t)
	for name, how := range lf.differences(t, crlf) {
		if e := before[name]; e.Type == "raw" && bytes.Equal(bytes.ReplaceAll(e.data, []byte("\n"), []byte("\r\n")), after[name].data) {
			raw++
		} else {
			t.Errorf("with CRLF, %s %s", name, how)
		}
	}
	return raw
}

// checkLineEnds takes a workspace that has been built. The other checkout shares its
// cache, so only what has a converted input is cooked again.
func (w everything) checkLineEnds(t *testing.T, abuild launcher, built cookedPaks) {
	endings := "ASSETS .star abuild.toml .gltf .obj .mtl .fbx .frag .glsl .hlsl .schema .lock .data.json .data.toml .csv .tsv " +
		".level.json .prefab.json .meta .lines .txt"
	crlf := everything{checkOutWithCRLF(t, w.dir, strings.Fields(endings)...), w.cache}
	if raw := mustDifferOnlyInRaw(t, built, crlf.build(t, abuild)); raw != 1 {
		t.Errorf("%d raw assets differ, want notes.txt alone", raw)
	}
}

func TestGitsLineEndsChangeOnlyTheExamplesRawAssets(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"glslangValidator", "oggenc"} {
		testenv.Program(t, program)
	}
	lf, cache, abuild := copyExamples(t, "lf").shrinkTextures(t).dir, t.TempDir(), launch("abuild")
	crlf := checkOutWithCRLF(t, lf, "ASSETS", ".star", ".gltf", ".csv", ".txt")
	const all = "//... --platform=linux --config=quick"
	mustDifferOnlyInRaw(t, buildPaks(t, abuild, lf, cache, all), buildPaks(t, abuild, crlf, cache, all))
}
