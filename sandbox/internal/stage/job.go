// Package stage holds what every kind of sandbox shares: the job to run, its
// fixed environment, copies of its inputs, its PATH and its captured output.
package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
)

// A Job is a checked command.
type Job struct {
	// Program is a tool's absolute path, or an input's relative one.
	Program string
	Args    []string
	Env     []string
	// Inputs are sorted by Path.
	Inputs []process.Input
	// Folders, sorted, must exist and be writable. One may be ".".
	Folders   []string
	Timeout   time.Duration
	MaxOutput int
}

// FindInput returns where among the inputs a path is, or would be.
func (j *Job) FindInput(p string) (int, bool) {
	return slices.BinarySearchFunc(j.Inputs, p, func(in process.Input, p string) int { return strings.Compare(in.Path, p) })
}

// InputHolding returns the input that is the relative path p, or a folder above it.
func (j *Job) InputHolding(p string) (process.Input, bool) {
	for ; p != "." && p != "/"; p = path.Dir(p) {
		if i, found := j.FindInput(p); found {
			return j.Inputs[i], true
		}
	}
	return process.Input{}, false
}

// An Exit is how a job ended.
type Exit struct {
	Code     int
	Signal   string
	TimedOut bool
	Output   []byte
	// Changed lists the inputs whose copies the job altered.
	Changed []string
}

// FixedFolder is the working folder wherever a sandbox can choose its path.
const FixedFolder = "/abuild/work"

// OtherFolder takes its place in a varied sandbox. Its name, length and depth all differ.
const OtherFolder = "/abuild/another/working-folder"

// NoHome is the home folder of a command's user, wherever a sandbox can choose it.
const NoHome = "/nonexistent"

// Epoch is the time of every copied input: the earliest that ZIP can store.
var Epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// Environment returns the job's whole environment, sorted.
func (j *Job) Environment(searchPath, tmp string) []string {
	env := []string{
		"LC_ALL=C",
		"PATH=" + searchPath,
		"PYTHONDONTWRITEBYTECODE=1",
		"PYTHONHASHSEED=0",
		"PYTHONNOUSERSITE=1",
		"PYTHONUTF8=1",
		"SOURCE_DATE_EPOCH=" + strconv.FormatInt(Epoch.Unix(), 10),
		"TMPDIR=" + tmp,
		"TZ=UTC",
	}
	if runtime.GOOS == "windows" {
		system := filepath.Dir(program.SystemFolder())
		env = append(env, "TEMP="+tmp, "TMP="+tmp, "PATHEXT=.COM;.EXE;.BAT;.CMD", "ComSpec="+program.CommandPrompt(),
			"OS=Windows_NT", "SystemRoot="+system, "windir="+system, "SystemDrive="+filepath.VolumeName(system))
	}
	for _, entry := range j.Env {
		name := entry[:strings.IndexByte(entry, '=')+1]
		env = slices.DeleteFunc(env, func(e string) bool {
			return strings.HasPrefix(e, name) || runtime.GOOS == "windows" && strings.HasPrefix(strings.ToUpper(e), strings.ToUpper(name))
		})
		env = append(env, entry)
	}
	slices.Sort(env)
	return env
}

// WritableRoots lists the top folders that hold the job's outputs, or just "."
// if the working folder itself does.
func (j *Job) WritableRoots() []string {
	var roots []string
	for _, folder := range j.Folders {
		root, _, _ := strings.Cut(folder, "/")
		if root == "." {
			return []string{"."}
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

const maxWindowsArguments = 1<<15 - 1

// NotStarted is the end of a job that could not start, with a shell's status.
func (j *Job) NotStarted(err error) Exit {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	exit := Exit{Code: 126, Output: fmt.Appendf(nil, "cannot run %s: %v\n", j.Args[0], err)}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		exit.Code = 127
	case errors.Is(err, syscall.E2BIG), runtime.GOOS == "windows" && len(strings.Join(j.Args, " ")) >= maxWindowsArguments:
		exit.Output = append(exit.Output, "pass long arguments in a file\n"...)
	case errors.Is(err, syscall.ENOEXEC):
		exit.Output = append(exit.Output, "a script needs a first line such as #!/bin/sh\n"...)
	}
	return exit
}
