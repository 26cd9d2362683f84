// Command forestgen makes the art of the example workspace from fixed seeds:
// textures, models, the level and sounds.
//
// It uses only arithmetic that IEEE 754 defines exactly, and `go generate`
// compiles it with fused multiply-add off, so every CPU writes the same bytes.
package main

//go:generate go run -gcflags=-d=fmahash=qn . ../../examples

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// files holds contents by their path in the workspace.
type files map[string][]byte

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: forestgen WORKSPACE")
		os.Exit(2)
	}
	if err := generate().write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "forestgen:", err)
		os.Exit(1)
	}
}

func generate() files {
	out := files{
		"levels/sky.png": sky().png(),
		"ui/compass.png": compass().png(),
	}
	addTextures(out)
	addSounds(out)
	out["levels/forest.gltf"], out["levels/forest.bin"] = forest().gltf("forest.bin")
	out["props/toadstool.glb"] = pickup().glb(out)
	out["props/fox.glb"] = foxScene().glb(out)
	return out
}

// write leaves a file that is already current untouched.
func (f files) write(root string) error {
	for name, data := range f {
		path := filepath.Join(root, filepath.FromSlash(name))
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// must is for encoding into memory, which only a bug here can make fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
