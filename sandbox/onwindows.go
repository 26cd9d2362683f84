package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/batch"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// maxWindowsPath is the longest path that every Windows program can use, less room for a
// file of its own beside one of ours.
const maxWindowsPath = 240

// runOnWindows is runStaged for a system that has no links, reads no #! line, and starts
// no program in a folder with a long path.
func (s *Sandbox) runOnWindows(ctx context.Context, c *process.Command, job *stage.Job, done finish) error {
	longest := 0
	for _, p := range pathsOf(c) {
		longest = max(longest, len(p))
	}
	home, err := s.scratch()
	if err != nil {
		return err
	}
	defer func() { _ = stage.Remove(home) }() // What is left goes with TempDir.
	dir, err := fitFolder(home, longest)
	if err != nil {
		return err
	} else if dir != home {
		defer func() { _ = stage.Remove(dir) }()
	}
	work := filepath.Join(dir, "work")
	for _, name := range []string{"work", "tmp", "scripts"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			return err
		}
	}
	cmd, err := s.windowsCommand(c, job, dir)
	if err != nil {
		return err
	}
	copies, err := stage.Fill(work, job)
	if err != nil {
		return err
	}
	exit, err := runTree(ctx, cmd, job)
	if err != nil {
		return err
	}
	if copies.Check(&exit); dir == home || exit.Code != 0 {
		return done(exit, work)
	}
	root := filepath.Join(home, "work")
	if os.Rename(work, root) != nil { // They are on two disks.
		if err := os.CopyFS(root, os.DirFS(work)); err != nil {
			return err
		}
	}
	return done(exit, root)
}

// fitFolder returns a folder if commands can use paths of a length below it, and otherwise
// a new one in the user's temporary folder.
func fitFolder(dir string, longest int) (string, error) {
	if fitsCommands(dir, longest) || !fitsCommands(os.TempDir(), 0) {
		return dir, nil
	}
	return os.MkdirTemp("", "ab")
}

// fitsCommands reports whether commands can run below a folder. cmd.exe leaves a working
// folder on a network share for the system's own, and expands some characters of a path.
func fitsCommands(dir string, longest int) bool {
	return len(dir)+len(`\scripts\`)+longest <= maxWindowsPath && !strings.HasPrefix(dir, `\\`) && !strings.ContainsAny(dir, "%^!;")
}

func pathsOf(c *process.Command) []string {
	paths := slices.Concat(c.Outputs, c.OutputDirs)
	for _, in := range c.Inputs {
		paths = append(paths, in.Path)
	}
	return paths
}

// checkWindowsNames refuses files that the disk would lose or confuse.
func checkWindowsNames(c *process.Command) error {
	seen := map[string]string{}
	for _, p := range pathsOf(c) {
		if why := filename.NotOnWindows(p); why != "" {
			return fmt.Errorf("a command on Windows cannot have the file %s, since %s: rename it", p, why)
		}
		folded := filename.FoldCase(p)
		if other, ok := seen[folded]; ok && other != p {
			return fmt.Errorf("a command on Windows cannot have both %s and %s, which differ only in case: rename one", other, p)
		}
		seen[folded] = p
	}
	return nil
}

// windowsCommand returns the process that runs a job in the folders under dir.
func (s *Sandbox) windowsCommand(c *process.Command, job *stage.Job, dir string) (*exec.Cmd, error) {
	links, err := pathLinks(c.Tools)
	if err != nil {
		return nil, err
	}
	searchPath, err := s.windowsPath(c.Tools, links)
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Dir: filepath.Join(dir, "work"), Env: job.Environment(searchPath, filepath.Join(dir, "tmp"))}
	name, source := job.Program, job.Program
	if in, isInput := job.InputHolding(filepath.ToSlash(name)); isInput && !filepath.IsAbs(name) {
		name, source = `.\`+filepath.FromSlash(name), filepath.Join(in.Source, name[len(in.Path):])
	}
	var files *batch.Files
	switch {
	case c.Batch != "":
		files, err = batch.Script(c.Batch, job.Args[1:], batchNames(job))
	case batch.IsFile(name):
		files, err = batch.Call(name, job.Args[1:])
	default:
		if cmd.Args, err = interpreted(name, source, links); err != nil {
			return nil, err
		}
		if cmd.Path = cmd.Args[0]; !filepath.IsAbs(cmd.Path) {
			cmd.Path = filepath.Join(cmd.Dir, cmd.Path)
		}
		cmd.Args = append(cmd.Args, job.Args[1:]...)
		return cmd, nil
	}
	if err != nil {
		return nil, err
	}
	return cmd, throughPrompt(cmd, files, filepath.Join(dir, "scripts"), `..\scripts`)
}

// throughPrompt makes cmd run batch files, which it finds at from and are written to folder.
func throughPrompt(cmd *exec.Cmd, files *batch.Files, folder, from string) error {
	args, env, err := files.Write(folder, from)
	cmd.Path, cmd.Args, cmd.Env = program.CommandPrompt(), append([]string{"cmd.exe"}, args...), append(cmd.Env, env...)
	return err
}

// batchNames lists the inputs that are batch files, without their folders and extensions.
func batchNames(job *stage.Job) (names []string) {
	for _, in := range job.Inputs {
		if batch.IsFile(in.Path) {
			names = append(names, strings.TrimSuffix(path.Base(in.Path), path.Ext(in.Path)))
		}
	}
	return names
}

// interpreted returns the first arguments of the process that runs a program or a script.
func interpreted(name, source string, links []stage.Link) ([]string, error) {
	interpreter := program.WindowsInterpreter(name, source)
	if interpreter == "" {
		if filepath.Ext(filepath.Base(name)) == "" {
			return nil, fmt.Errorf("%s is no program on Windows: name it .exe or .bat, or give it a #! line", filepath.ToSlash(name))
		}
		return []string{name}, nil
	}
	for _, l := range links {
		if l.Name == interpreter || strings.HasPrefix(interpreter, "python") && strings.HasPrefix(l.Name, "python") {
			return []string{l.Program, filepath.ToSlash(name)}, nil
		}
	}
	return nil, fmt.Errorf("%s is run by %s, which is not a declared tool: add %[2]q to `tools`", filepath.ToSlash(name), interpreter)
}
