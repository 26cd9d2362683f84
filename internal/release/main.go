// Release builds the archives of the commit that is checked out, and their checksums.
//
//	go run ./internal/release                        # all six, into dist
//	go run ./internal/release -o /tmp/out linux/amd64
//
// Their bytes depend on the commit and on the version of Go, and on nothing else.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/rmtree"
)

// A target is GOOS/GOARCH.
type target string

// targets is in the order of the archives' names.
var targets = []target{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

func (t target) split() (system, processor string) {
	system, processor, _ = strings.Cut(string(t), "/")
	return system, processor
}

func (t target) isWindows() bool { return strings.HasPrefix(string(t), "windows/") }

func main() {
	out := flag.String("o", "dist", "the `folder` to write to")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/release [-o folder] [TARGET...]\nThe targets are %s, and the default is all.\n", targets)
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := release(ctx, ".", *out, flag.Args(), os.Stdout)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release writes no file until every archive has been made.
func release(ctx context.Context, checkout, out string, names []string, log io.Writer) (err error) {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "abuild-release")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rmtree.Remove(scratch)) }()
	src, err := export(ctx, checkout, filepath.Join(scratch, "source"), log)
	if err != nil {
		return err
	}
	compiler, err := findGo(ctx, src.dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	fmt.Fprintf(log, "abuild %s, commit %s, %s\n", src.version, src.commit, compiler.version)

	var made []file
	var sums []byte
	for _, t := range chosen {
		fmt.Fprintln(log, "building", t)
		archive, err := build(ctx, src, compiler, t, filepath.Join(scratch, "program"))
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		made, sums = append(made, archive), fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	for _, f := range append(made, file{name: "SHA256SUMS", data: sums}) {
		path := filepath.Join(out, f.name)
		if err := atomicfile.WriteBytes(path, f.data); err != nil {
			return err
		}
		fmt.Fprintln(log, "wrote", path)
	}
	return nil
}

func choose(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.Contains(targets, target(name)) {
			return nil, fmt.Errorf("%q is no target: name some of %s, after any flags, or none for all", name, targets)
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t target) bool {
		return len(names) > 0 && !slices.Contains(names, string(t))
	}), nil
}

// build returns one target's archive. The compiler writes its program at scratch.
func build(ctx context.Context, src source, compiler goTool, t target, scratch string) (file, error) {
	program, err := compiler.compile(ctx, t, scratch)
	if err != nil {
		return file{}, err
	}
	notices, err := compiler.notices(ctx, t)
	if err != nil {
		return file{}, err
	}
	name, ending, write := "abuild", ".tar.gz", tarGz
	if t.isWindows() {
		name, ending, write = "abuild.exe", ".zip", zipped
	}
	system, processor := t.split()
	top := strings.Join([]string{"abuild", src.version, system, processor}, "-")
	files := append([]file{{name, program, true}, {name: "THIRD-PARTY-LICENSES.txt", data: notices}}, src.shipped...)
	data, err := write(arrange(top, files), src.time)
	return file{name: top + ending, data: data}, err
}
