//go:build linux

// Runtime measures how fast the C runtime mounts and loads paks, beside tinygltf with
// stb_image, a plain mmap, zstd -b and lz4 -b, and prints a Markdown table of the goals.
//
//	ABUILD_CORPUS=corpus go run ./bench/runtime -dir /var/tmp/runtime
//
// It needs C and C++ compilers, libtinygltf-dev, libstb-dev, libzstd-dev, liblz4-dev,
// zstd and lz4. Run it on an idle machine, in a folder on a disk.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/testenv"
)

var (
	only   = flag.String("only", "", "measure what matches this `regexp`, of content, meshes, mount, mmap, lz4 and zstd")
	runs   = flag.Int("runs", 7, "the least number of times to measure each time; the median counts")
	abuild = harness.AbuildFlag()
	folder = flag.String("dir", "", "work in this `folder`, and leave the paks there for the next run")
)

// bench is a scratch folder, and the programs that are measured.
type bench struct{ dir, ours, peer string }

func main() {
	flag.Parse()
	dir, done := harness.Folder(*folder)
	defer done()
	b := bench{dir: dir}
	b.compile()

	wanted := harness.Must(regexp.Compile(*only)).MatchString
	fmt.Println("| work | abuild | against | speed | goal | verdict |\n| --- | --- | --- | --- | --- | --- |")
	for _, part := range []struct {
		name    string
		measure func()
	}{{"content", b.content}, {"meshes", b.meshes}, {"mount", b.mount}, {"mmap", b.mmap}, {"lz4", b.lz4}, {"zstd", b.zstd}} {
		if wanted(part.name) {
			part.measure()
		}
	}
}

func (b *bench) compile() {
	programs := testenv.Repo("bench", "runtime", "programs")
	b.ours, b.peer = b.path("paks"), b.path("sources")
	harness.CompileGame(b.ours, "-O3", "-g", "-DAB_WITH_ZSTD", "-DAB_WITH_LZ4", filepath.Join(programs, "paks.c"), "-lzstd", "-llz4")
	output("c++", "-std=c++17", "-O3", "-o", b.peer, filepath.Join(programs, "sources.cpp"), "-ltinygltf", "-lstb")
}

func (b *bench) path(elements ...string) string {
	return filepath.Join(append([]string{b.dir}, elements...)...)
}

// once makes a file, unless an earlier run did.
func (b *bench) once(name string, contents func() []byte) string {
	path := b.path(name)
	if _, err := os.Stat(path); err != nil {
		harness.Check(os.WriteFile(path+".new", contents(), 0o666))
		harness.Check(os.Rename(path+".new", path))
	}
	return path
}

func output(name string, args ...string) string {
	return string(harness.Run(exec.Command(name, args...)).Output)
}
