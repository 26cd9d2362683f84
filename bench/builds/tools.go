package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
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

func (p project) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = p.root
	return cmd
}

func (p project) cache() string { return p.root + ".cache" }

// anyNumber stands for a number of actions that is not checked.
const anyNumber = -1

var cooked = regexp.MustCompile(`Cooked (\d+) of`)

// build runs abuild, and insists that it ran as many actions as it should have.
func (p project) build(actions int) cost {
	c := run(p.command(p.abuild, "//:all", "--platform=linux", "--cache-dir", p.cache()))
	if ran := must(strconv.Atoi(string(cooked.FindSubmatch(c.output)[1]))); actions != anyNumber && ran != actions {
		log.Fatalf("abuild ran %d actions in %s, and should have run %d", ran, p.root, actions)
	}
	return c
}

// warm brings the project up to date.
func (p project) warm() project {
	p.build(anyNumber)
	settleDisk()
	p.build(0)
	return p
}

func (p project) runNinja() cost { return run(p.command(p.ninja)) }

// runBazel starts from nothing, with no server, as abuild and Ninja do.
func (p project) runBazel(flags ...string) cost {
	run(p.command(p.bazel, "--batch", "clean", "--expunge"))
	settleDisk()
	args := []string{"--batch", "build", "--noenable_bzlmod", "--experimental_repository_disable_download", "//:all_joined"}
	return run(p.command(p.bazel, append(args, flags...)...))
}

func remove(paths ...string) {
	for _, path := range paths {
		check(os.RemoveAll(path))
	}
	settleDisk()
}

func mustBeEqual(a, b string) {
	if !bytes.Equal(must(os.ReadFile(a)), must(os.ReadFile(b))) {
		log.Fatalf("%s and %s differ", a, b)
	}
}
