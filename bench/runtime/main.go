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
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/abuild/abuild/internal/testenv"
)

var (
	only    = flag.String("only", "", "measure what matches this `regexp`, of content, meshes, mount, mmap, lz4 and zstd")
	runs    = flag.Int("runs", 7, "the least number of times to measure each time; the median counts")
	program = flag.String("abuild", "", "the `program` that cooks; by default it is built")
	folder  = flag.String("dir", "", "work in this `folder`, and leave the paks there for the next run")
)

// bench is a scratch folder, and the programs that are measured.
type bench struct{ dir, ours, peer string }

func main() {
	flag.Parse()
	b := bench{dir: *folder}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "runtime"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = must(filepath.Abs(b.dir))
	check(os.MkdirAll(b.dir, 0o777))
	b.compile()

	wanted := must(regexp.Compile(*only)).MatchString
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
	args := []string{"-std=c99", "-O3", "-g", "-DAB_WITH_ZSTD", "-DAB_WITH_LZ4", "-I" + testenv.Repo("runtime", "include"), "-o", b.ours}
	args = append(args, must(filepath.Glob(testenv.Repo("runtime", "src", "*.c")))...)
	output("cc", append(args, filepath.Join(programs, "paks.c"), "-pthread", "-lzstd", "-llz4")...)
	output("c++", "-std=c++17", "-O3", "-o", b.peer, filepath.Join(programs, "sources.cpp"), "-ltinygltf", "-lstb")
}

func (b *bench) path(elements ...string) string {
	return filepath.Join(append([]string{b.dir}, elements...)...)
}

// once makes a file, unless an earlier run did.
func (b *bench) once(name string, contents func() []byte) string {
	path := b.path(name)
	if _, err := os.Stat(path); err != nil {
		check(os.WriteFile(path+".new", contents(), 0o666))
		check(os.Rename(path+".new", path))
	}
	return path
}

func output(name string, args ...string) string {
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		log.Panicf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
