package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/abuild/abuild/bench/internal/harness"
)

// project is a folder that one tool builds.
type project struct {
	*bench
	root  string
	files int
}

// project writes a project, unless an earlier run did.
func (b *bench) project(name string, files int, generate func(root string, files int)) project {
	p := project{b, filepath.Join(b.dir, fmt.Sprint(name, "-", files)), files}
	if _, err := os.Stat(filepath.Join(p.root, "abuild.toml")); err != nil {
		generate(p.root, files)
	}
	return p
}

func (p project) run(program string, args ...string) harness.Cost {
	return harness.Run(harness.Command(p.root, program, args...))
}

func (p project) cache() string { return p.root + ".cache" }

// anyNumber stands for a number of actions that is not checked.
const anyNumber = -1

var cooked = regexp.MustCompile(`Cooked (\d+) of`)

// build runs abuild, and insists that it ran as many actions as it should have.
func (p project) build(actions int) harness.Cost {
	c := p.run(abuild.Path, "//:all", "--platform=linux", "--cache-dir", p.cache())
	if ran := harness.Must(strconv.Atoi(string(cooked.FindSubmatch(c.Output)[1]))); actions != anyNumber && ran != actions {
		log.Panicf("abuild ran %d actions in %s, and should have run %d", ran, p.root, actions)
	}
	return c
}

// warm brings the project up to date.
func (p project) warm() project {
	p.build(anyNumber)
	harness.SettleDisk()
	p.build(0)
	return p
}

func (p project) runNinja() harness.Cost { return p.run(p.ninja) }

// runBazel starts from nothing, with no server, as abuild and Ninja do.
func (p project) runBazel(flags ...string) harness.Cost {
	p.run(p.bazel, "--batch", "clean", "--expunge")
	harness.SettleDisk()
	args := []string{"--batch", "build", "--noenable_bzlmod", "--experimental_repository_disable_download", "//:all_joined"}
	return p.run(p.bazel, append(args, flags...)...)
}

func remove(paths ...string) {
	for _, path := range paths {
		harness.Check(os.RemoveAll(path))
	}
	harness.SettleDisk()
}

func mustBeEqual(a, b string) {
	if !bytes.Equal(harness.Must(os.ReadFile(a)), harness.Must(os.ReadFile(b))) {
		log.Panicf("%s and %s differ", a, b)
	}
}
