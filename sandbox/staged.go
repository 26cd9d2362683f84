package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/sandbox/internal/proctree"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

const stagedWeakness = "commands ran on copies of their inputs, but nothing kept them from other files, programs or the network"

// runStaged runs a command in a folder of copies, which needs nothing of the
// system and hides nothing, unless confine is given to alter how the command starts.
func (s *Sandbox) runStaged(ctx context.Context, c *process.Command, job *stage.Job, confine func(cmd *exec.Cmd, dir string) error, done finish) error {
	if runtime.GOOS == "windows" {
		return s.runOnWindows(ctx, c, job, done)
	}
	dir, err := s.scratch()
	if err != nil {
		return err
	}
	defer func() { _ = stage.Remove(dir) }() // What is left goes with TempDir.
	work, tmp := filepath.Join(dir, "work"), filepath.Join(dir, "tmp")
	if err := errors.Join(os.Mkdir(work, 0o755), os.Mkdir(tmp, 0o755)); err != nil {
		return err
	}
	links, err := pathLinks(c.Tools)
	if err != nil {
		return err
	}
	searchPath, err := stage.MakePath(filepath.Join(dir, "bin"), links)
	if err != nil {
		return err
	}
	copies, err := stage.Fill(work, job)
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{Path: job.Program, Args: job.Args, Dir: work, Env: job.Environment(searchPath, tmp)}
	if !filepath.IsAbs(cmd.Path) {
		cmd.Path = filepath.Join(work, cmd.Path)
	}
	if confine != nil {
		if err := confine(cmd, dir); err != nil {
			return err
		}
	}
	exit, err := runTree(ctx, cmd, job)
	if err != nil {
		return err
	}
	copies.Check(&exit)
	return done(exit, work)
}

// scratch makes a folder of its own for a command or a helper.
func (s *Sandbox) scratch() (string, error) {
	if s.opts.TempDir != "" {
		if err := os.MkdirAll(s.opts.TempDir, 0o777); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(s.opts.TempDir, "sandbox")
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func runTree(ctx context.Context, cmd *exec.Cmd, job *stage.Job) (stage.Exit, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return stage.Exit{}, err
	}
	defer r.Close()
	cmd.Stdout, cmd.Stderr = w, w
	tree, err := proctree.Start(cmd)
	w.Close()
	if err != nil {
		return job.NotStarted(err), nil
	}
	output := stage.NewCapture(job.MaxOutput)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = r.WriteTo(output) // It ends with the writers, or at the deadline below.
	}()
	limited, cancel := ctx, context.CancelFunc(func() {})
	if job.Timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, job.Timeout)
	}
	defer cancel()
	stop := context.AfterFunc(limited, tree.Kill)
	err = cmd.Wait()
	killed := !stop()
	tree.Close()
	// A daemon that left the process group may hold the pipe for ever.
	_ = r.SetReadDeadline(time.Now().Add(time.Second))
	<-drained
	if ctx.Err() != nil {
		return stage.Exit{}, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return stage.Exit{}, err
	}
	exit := stage.Exit{Output: output.Bytes()}
	exit.Code, exit.Signal = proctree.Status(cmd.ProcessState.Sys())
	exit.TimedOut = killed && exit.Code != 0
	return exit, nil
}
