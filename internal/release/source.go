package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// source is a commit, written out afresh. A working tree would bring its stray files,
// its line ends and its umask into the archives.
type source struct {
	dir     string
	commit  string
	time    time.Time
	version string
	shipped []file
}

const versionFile = "cmd/abuild/version.go"

var versionLine = regexp.MustCompile(`(?m)^const sourceVersion = "(\d+\.\d+\.\d+(?:-[0-9A-Za-z.]+)?)"$`)

// isShipped reports whether the archives hold a file of the repository.
func isShipped(name string) bool {
	isIn := func(folder string) bool { return strings.HasPrefix(name, folder+"/") }
	switch {
	case name == "LICENSE", name == "README.md":
		return true
	case strings.HasSuffix(name, ".go"), isIn("runtime/fuzz"):
		return false
	case strings.Contains(name, "/testdata/"):
		return isIn("runtime/bindings/testdata/first") // The bindings' tour loads it.
	}
	return isIn("runtime") || isIn("docs")
}

// export writes the checkout's HEAD to dir.
func export(ctx context.Context, checkout, dir string, log io.Writer) (source, error) {
	src, r := source{dir: dir}, repository{ctx: ctx, dir: checkout}
	r.dir = r.line("rev-parse", "--show-toplevel")
	src.commit = r.line("rev-parse", "--verify", "HEAD^{commit}")
	if r.err != nil {
		return src, fmt.Errorf("%w\nA release is made from a commit: run this in a Git checkout of abuild", r.err)
	}
	if r.line("status", "--porcelain") != "" {
		fmt.Fprintln(log, "warning: changes that are not committed are left out")
	}
	var seconds int64
	_, _ = fmt.Sscan(r.line("rev-list", "--max-count=1", "--timestamp", src.commit), &seconds)
	src.time = time.Unix(seconds, 0)
	tags, tagsHere := strings.Fields(r.line("tag", "--no-column", "--list")), strings.Fields(r.line("tag", "--no-column", "--points-at", src.commit))
	data := r.git("-c", "core.autocrlf=false", "-c", "core.attributesFile=", "archive", "--format=zip", "-0", src.commit)
	if r.err != nil {
		return src, r.err
	}
	tree, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return src, err
	}
	text, _ := fs.ReadFile(tree, versionFile)
	found := versionLine.FindSubmatch(text)
	if found == nil {
		return src, fmt.Errorf(`%s has no line such as const sourceVersion = "1.2.0" in commit %s`, versionFile, src.commit)
	}
	src.version = string(found[1])
	if err := checkTags(src.version, tags, tagsHere); err != nil {
		return src, err
	}
	for _, f := range tree.File {
		if f.Mode().IsDir() || !isShipped(f.Name) {
			continue
		}
		data, err := fs.ReadFile(tree, f.Name)
		if err != nil {
			return src, err
		}
		src.shipped = append(src.shipped, file{name: f.Name, data: data})
	}
	return src, os.CopyFS(dir, tree)
}

var versionTag = regexp.MustCompile(`^v\d+\.\d+\.\d+`)

// checkTags keeps an archive from having another version than `go install` gives for its
// commit, and two commits from having one version.
func checkTags(version string, all, here []string) error {
	tag := "v" + version
	if slices.Contains(here, tag) {
		return nil
	}
	if i := slices.IndexFunc(here, versionTag.MatchString); i >= 0 {
		return fmt.Errorf("this commit is tagged %s, and %s says %s: correct the one that is wrong", here[i], versionFile, version)
	}
	if slices.Contains(all, tag) {
		return fmt.Errorf("%s is another commit: check it out, or raise the version in %s", tag, versionFile)
	}
	return nil
}

// repository runs Git until the first error.
type repository struct {
	ctx context.Context
	dir string
	err error
}

func (r *repository) git(args ...string) (out []byte) {
	if r.err == nil {
		cmd := exec.CommandContext(r.ctx, "git", append([]string{"--no-replace-objects"}, args...)...)
		cmd.Dir = r.dir
		out, r.err = output(cmd)
	}
	return out
}

func (r *repository) line(args ...string) string {
	return strings.TrimSuffix(string(r.git(args...)), "\n")
}

// output is cmd.Output, with the command and its complaint in the error.
func output(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, nil
}
