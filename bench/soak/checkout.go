package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// checkout is a folder with a workspace, its tools and a cache.
type checkout struct {
	abuild, dir string
	files       map[string]string // as last written
}

// The ways in which a file is saved.
const (
	inPlace = iota
	keepingMtime
	byRename
	ways
)

func (c *checkout) path(name string) string { return filepath.Join(c.dir, filepath.FromSlash(name)) }

// sync changes the folder to hold these files, and touches no other. A file that
// goes while its content appears elsewhere is renamed.
func (c *checkout) sync(files map[string]string, way int) error {
	var errs []error
	gone := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if _, stays := files[name]; !stays {
			gone[name] = c.files[name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		old, existed := c.files[name]
		if existed && old == files[name] {
			continue
		}
		errs = append(errs, os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
		names := slices.Sorted(maps.Keys(gone))
		if i := slices.IndexFunc(names, func(from string) bool { return gone[from] == files[name] }); i >= 0 {
			errs = append(errs, os.Rename(c.path(names[i]), c.path(name)))
			delete(gone, names[i])
		} else {
			errs = append(errs, save(c.path(name), files[name], way))
		}
	}
	for name := range gone {
		errs = append(errs, os.Remove(c.path(name)))
		_ = os.Remove(filepath.Dir(c.path(name))) // if it is now empty
	}
	c.files = files
	return errors.Join(errs...)
}

func save(path, text string, way int) error {
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(text, "#!") {
		mode = 0o777
	}
	if target, isLink := strings.CutPrefix(text, linkPrefix); isLink {
		_ = os.Remove(path)
		return os.Symlink(target, path)
	}
	if way == byRename {
		return errors.Join(os.WriteFile(path+"~", []byte(text), mode), os.Rename(path+"~", path))
	}
	before, statErr := os.Stat(path)
	if err := os.WriteFile(path, []byte(text), mode); err != nil || statErr != nil || way == inPlace {
		return err
	}
	return os.Chtimes(path, before.ModTime(), before.ModTime())
}

// outcome is what a user gets from a build.
type outcome struct {
	OK               bool
	Outputs          []struct{ Path string }
	Errors, Warnings []struct {
		File, Message string
		Line          int
	}
	Ran   []struct{ Label, Kind, Reason string }
	bytes map[string]string // of each file among the outputs
}

// hangLimit is far longer than any build of this workspace.
const hangLimit = 2 * time.Minute

func (c *checkout) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.abuild, append([]string{"--json", "--cache-dir", c.path("cache")}, args...)...)
	cmd.Dir = c.path("ws")
	return cmd
}

func (c *checkout) build(ctx context.Context, args ...string) (*outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, hangLimit)
	defer cancel()
	cmd := c.command(ctx, args)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	o := &outcome{bytes: map[string]string{}}
	status := cmd.ProcessState.ExitCode()
	if json.Unmarshal(bytes.ReplaceAll(stdout, []byte(c.dir), nil), o) != nil || o.OK && status != 0 || !o.OK && status != 1 {
		return nil, fmt.Errorf("abuild ended badly (%w):\n%s%s", err, stdout, &stderr)
	}
	for _, output := range o.Outputs {
		err := filepath.WalkDir(c.path("ws/"+output.Path), func(path string, e fs.DirEntry, err error) error {
			var data []byte
			if err == nil && !e.IsDir() {
				data, err = os.ReadFile(path)
			}
			o.bytes[strings.TrimPrefix(path, c.dir)] = string(data)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

// kill starts a build, and ends it with no warning if it runs for this long.
func (c *checkout) kill(ctx context.Context, after time.Duration, args []string) (killed bool) {
	ctx, cancel := context.WithTimeout(ctx, after)
	defer cancel()
	cmd := c.command(ctx, args)
	return cmd.Run() != nil && cmd.ProcessState != nil && !cmd.ProcessState.Exited()
}

// differs says how an outcome is not that of a clean build. Which errors a build
// meets first is left to chance unless it keeps going.
func (o *outcome) differs(clean *outcome, keptGoing bool) error {
	if o.OK != clean.OK || keptGoing && !slices.Equal(o.Errors, clean.Errors) {
		return fmt.Errorf("its errors are %+v, and a clean build's are %+v", o.Errors, clean.Errors)
	}
	if !o.OK && !keptGoing {
		return nil
	}
	if o.OK && !slices.Equal(o.Warnings, clean.Warnings) {
		return fmt.Errorf("its warnings are %+v, and a clean build's are %+v", o.Warnings, clean.Warnings)
	}
	names, want := slices.Sorted(maps.Keys(o.bytes)), slices.Sorted(maps.Keys(clean.bytes))
	if !slices.Equal(names, want) {
		return fmt.Errorf("%w: its outputs are %q, and a clean build's are %q", errStale, names, want)
	}
	for _, name := range names {
		if o.bytes[name] != clean.bytes[name] {
			return fmt.Errorf("%w: %s is not that of a clean build", errStale, name)
		}
	}
	return nil
}

var errStale = errors.New("stale")
