package actions

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/work"
)

const (
	// maxInlineScript is under every system's limit on one argument.
	maxInlineScript = 30 << 10
	scriptPath      = ".abuild-script"
	// maxPrinted caps what is kept of a command's output.
	maxPrinted = 64 << 10
	maxLog     = 4 << 20
)

func (e *execution) runCommand(ctx context.Context, limit time.Duration) error {
	box, err := e.sandbox()
	if err != nil {
		return err
	}
	c := &process.Command{Args: e.Command.Args, Env: e.Command.Env, Network: e.Command.Network, Timeout: limit, MaxOutput: maxPrinted}
	if err := e.stage(c); err != nil {
		return err
	}
	if e.Command.Log != "" {
		c.MaxOutput = maxLog
	}
	var missing error
	ended, err := box.Run(ctx, c, func(root string) error {
		missing = e.collect(root)
		return nil
	})
	e.result.Printed, e.complained = string(ended.Output), ended.Complained
	var m *diag.Message
	switch {
	case err != nil:
		return err
	case ended.TimedOut:
		return errTimedOut
	case ended.Signal != "":
		m = diag.Errorf("", "the command was killed by %s", ended.Signal)
	case tolerates(e.Command, ended):
		return e.keepLog(true)
	case ended.ExitCode != 0:
		m = diag.Errorf("", "the command failed with exit status %d", ended.ExitCode)
	case len(ended.Advice) > 0:
		m = diag.Errorf("", "the command went on without something that it did not declare")
	case missing == nil && e.Command.Log != "":
		return e.keepLog(false)
	default:
		var ok bool
		if m, ok = errors.AsType[*diag.Message](missing); !ok {
			return missing
		}
	}
	if len(ended.Advice) > 0 {
		m.Fix = strings.Join(ended.Advice, "\n")
	}
	m.Notes = printedNotes(e.result.Printed)
	return m
}

func tolerates(c *work.Command, ended process.Result) bool {
	return slices.ContainsFunc(c.Tolerated, func(entry string) bool {
		text, ok := strings.CutPrefix(entry, strconv.Itoa(ended.ExitCode)+"=")
		return ok && strings.Contains("\n"+string(ended.Output), "\n"+text)
	})
}

// keepLog makes an output of what the command printed, with the same line ends on every
// system. After a failure, the others are empty.
func (e *execution) keepLog(failed bool) (err error) {
	if failed {
		e.result.Outputs = make([]work.Blob, len(e.Outputs))
	}
	log := strings.ReplaceAll(e.result.Printed, "\r\n", "\n")
	for i := 0; i < len(e.Outputs) && err == nil; i++ {
		switch out := e.Outputs[i]; {
		case out.Path == e.Command.Log:
			e.result.Outputs[i], err = e.putBytes([]byte(log))
		case failed && out.Dir:
			e.result.Outputs[i], err = e.putBytes(work.EncodeTree(nil))
		case failed:
			e.result.Outputs[i], err = e.putBytes(nil)
		}
	}
	e.result.Printed = ""
	return err
}

func printedNotes(printed string) []string {
	if printed = strings.TrimRight(printed, "\r\n"); printed == "" {
		return nil
	}
	return []string{"it printed:\n  " + strings.ReplaceAll(printed, "\n", "\n  ")}
}

// stage tells the sandbox of the command's files.
func (e *execution) stage(c *process.Command) error {
	for i, in := range e.Inputs {
		source := e.paths[i]
		if in.EmptyDir {
			scratch, err := e.Cache.Scratch()
			if source = filepath.Join(scratch, "empty"); err == nil {
				err = os.MkdirAll(source, 0o755)
			}
			if err != nil {
				return err
			}
		}
		c.Inputs = append(c.Inputs, process.Input{Path: in.Path, Source: source})
	}
	for _, out := range e.Outputs {
		if out.Dir {
			c.OutputDirs = append(c.OutputDirs, out.Path)
		} else {
			c.Outputs = append(c.Outputs, out.Path)
		}
	}
	for _, tool := range e.Command.Tools {
		c.Tools = append(c.Tools, tool.Found)
	}
	switch script := e.Command.Script; {
	case e.Command.Batch:
		c.Args, c.Batch = slices.Concat([]string{"cmd"}, c.Args), script
	// The shells of Windows split their command lines by rules of their own.
	case len(script) > maxInlineScript, script != "" && runtime.GOOS == "windows":
		f, err := e.Cache.Temp()
		if err != nil {
			return err
		}
		_, err = f.WriteString(script)
		c.Inputs = append(c.Inputs, process.Input{Path: scriptPath, Source: f.Name()})
		c.Args = slices.Concat([]string{"sh", scriptPath}, c.Args)
		return errors.Join(err, f.Close())
	case script != "":
		c.Args = slices.Concat([]string{"sh", "-c", script, "sh"}, c.Args)
	}
	return nil
}

// collect moves the outputs under root into the cache.
func (e *execution) collect(root string) error {
	for _, out := range e.Outputs {
		path := filepath.Join(root, filepath.FromSlash(out.Path))
		info, err := os.Lstat(path)
		var blob work.Blob
		switch {
		case e.Command != nil && out.Path == e.Command.Log: // keepLog fills its place.
			err = nil
		case err != nil:
			return diag.Errorf("", "the command did not make %s", out.Path).WithFix("write to that path, or take it out of the outputs")
		case out.Dir && info.IsDir():
			var files []work.Input
			if files, err = e.collectTree(path, out.Path, ""); err == nil {
				slices.SortFunc(files, func(a, b work.Input) int { return strings.Compare(a.Path, b.Path) })
				blob, err = e.putBytes(work.EncodeTree(files))
			}
		case out.Dir:
			err = diag.Errorf("", "%s was declared as a folder, and the command put something else there", out.Path)
		case e.Cook != nil && info.Mode().IsRegular():
			if err := e.keepDraft(path); err != nil {
				return err
			}
			continue
		default:
			blob, err = e.collectFile(path, out.Path, info)
		}
		if err != nil {
			return err
		}
		e.result.Outputs = append(e.result.Outputs, blob)
	}
	return nil
}

// keepDraft copies an output to where it outlasts the sandbox, and is not in the cache.
func (e *execution) keepDraft(path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	draft, err := e.Cache.Temp()
	if err != nil {
		return err
	}
	e.drafts = append(e.drafts, draft)
	_, err = io.Copy(draft, from)
	return err
}

func (e *execution) dropDrafts() {
	for _, f := range e.drafts {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
}

func (e *execution) collectFile(path, name string, info fs.FileInfo) (work.Blob, error) {
	switch {
	case info.IsDir():
		return work.Blob{}, diag.Errorf("", "the command made %s a folder", name).WithFix("write a file, or declare it with declare_directory")
	case !info.Mode().IsRegular():
		return work.Blob{}, diag.Errorf("", "the command made %s a link or a special file", name).WithFix("write the bytes themselves, as cp -L does")
	}
	blob, err := e.putFile(path)
	blob.Executable = info.Mode()&0o100 != 0
	return blob, err
}

// collectTree returns the files below dir, with prefix before their paths.
func (e *execution) collectTree(dir, name, prefix string) (files []work.Input, err error) {
	_ = os.Chmod(dir, 0o700)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path, in := filepath.Join(dir, entry.Name()), work.Input{Path: prefix + norm.NFC.String(entry.Name())}
		info, err := entry.Info()
		var found []work.Input
		if err == nil && entry.IsDir() {
			found, err = e.collectTree(path, name, in.Path+"/")
		} else if err == nil {
			in.Blob, err = e.collectFile(path, name+"/"+in.Path, info)
			found = []work.Input{in}
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}
