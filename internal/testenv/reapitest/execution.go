package reapitest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// operation outlives the stream that started it.
type operation struct {
	name     string
	done     chan struct{}
	response *repb.ExecuteResponse
}

// Executed returns the commands that were run, in the order in which they started.
func (f *Fake) Executed() []*repb.Command {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.executed)
}

type execution struct{ *Fake }

func (f execution) Execute(req *repb.ExecuteRequest, stream repb.Execution_ExecuteServer) error {
	if f.now().NoExecution {
		return f.refuse("execution was not offered")
	}
	if err := f.checkInstance(req.InstanceName); err != nil {
		return err
	}
	a, c, err := f.action(req.ActionDigest)
	if err != nil {
		return err
	}
	op := &operation{done: make(chan struct{})}
	f.mu.Lock()
	op.name = fmt.Sprint("operations/", len(f.operations))
	f.operations[op.name] = op
	f.mu.Unlock()
	f.running.Go(func() {
		defer close(op.done)
		if r := f.result(req.ActionDigest); r != nil && !req.SkipCacheLookup && f.whole(r) {
			op.response = &repb.ExecuteResponse{Result: f.present(r, req), CachedResult: true}
			return
		}
		r, err := f.run(a, c)
		op.response = &repb.ExecuteResponse{Status: status.Convert(err).Proto()}
		if r != nil {
			op.response.Result = f.present(r, req)
		}
		if err == nil && r.ExitCode == 0 && !a.DoNotCache {
			f.keep(req.ActionDigest, r)
		}
	})
	return f.follow(op, stream)
}

func (f *Fake) whole(r *repb.ActionResult) bool {
	return !slices.ContainsFunc(r.OutputFiles, func(file *repb.OutputFile) bool {
		_, ok := f.blob(file.Digest)
		return !ok
	})
}

func (f execution) WaitExecution(req *repb.WaitExecutionRequest, stream repb.Execution_WaitExecutionServer) error {
	f.mu.Lock()
	op := f.operations[req.Name]
	f.mu.Unlock()
	if op == nil || f.now().ForgetOperations {
		return status.Error(codes.NotFound, "no such operation")
	}
	return f.follow(op, stream)
}

func (f *Fake) follow(op *operation, stream repb.Execution_ExecuteServer) error {
	stage, _ := anypb.New(&repb.ExecuteOperationMetadata{Stage: repb.ExecutionStage_EXECUTING})
	if err := stream.Send(&longrunningpb.Operation{Name: op.name, Metadata: stage}); err != nil {
		return err
	}
	if f.strikes(&f.switches.DropExecutions) {
		return errDropped
	}
	select {
	case <-op.done:
	case <-stream.Context().Done():
		return status.FromContextError(stream.Context().Err()).Err()
	}
	response, err := anypb.New(op.response)
	if err != nil {
		return err
	}
	return stream.Send(&longrunningpb.Operation{Name: op.name, Done: true, Result: &longrunningpb.Operation_Response{Response: response}})
}

func (f *Fake) run(a *repb.Action, c *repb.Command) (*repb.ActionResult, error) {
	root, err := os.MkdirTemp(f.dir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	lost, err := f.stage(a.InputRootDigest, root, f.strikes(&f.switches.LoseInputs))
	if err != nil {
		return nil, err
	} else if len(lost) > 0 {
		return nil, missing(lost...)
	}
	dir := filepath.Join(root, c.WorkingDirectory)
	if _, err := os.Stat(dir); err != nil {
		return nil, f.refuse("the working directory %q is not in the input root", c.WorkingDirectory)
	}
	for _, name := range outputsOf(c) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777); err != nil {
			return nil, err
		}
	}
	f.mu.Lock()
	f.executed = append(f.executed, c)
	f.mu.Unlock()

	ctx, cancel := context.WithTimeout(f.life, cmp.Or(a.Timeout.AsDuration(), time.Hour))
	defer cancel()
	var stdout, stderr bytes.Buffer
	times := &repb.ExecutedActionMetadata{Worker: "fake", ExecutionStartTimestamp: timestamppb.Now()}
	code, err := command(ctx, c, dir, &stdout, &stderr)
	times.ExecutionCompletedTimestamp = timestamppb.Now()
	r := &repb.ActionResult{ExitCode: int32(code), StdoutDigest: f.Put(stdout.Bytes()), StderrDigest: f.Put(stderr.Bytes()), ExecutionMetadata: times}
	if ctx.Err() != nil {
		return r, status.Error(codes.DeadlineExceeded, "the command timed out")
	} else if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	return r, f.collect(dir, outputsOf(c), r)
}

// command gives the program the action's environment and nothing else.
func command(ctx context.Context, c *repb.Command, dir string, stdout, stderr *bytes.Buffer) (int, error) {
	program, env := c.Arguments[0], []string{}
	folders := []string{""}
	for _, v := range c.EnvironmentVariables {
		env = append(env, v.Name+"="+v.Value)
		if v.Name == "PATH" && !strings.Contains(program, "/") {
			folders = filepath.SplitList(v.Value)
		}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, program)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if _, err := os.Stat(path); err != nil {
			continue
		}
		for {
			cmd := exec.CommandContext(ctx, path, c.Arguments[1:]...)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, env, stdout, stderr, time.Second
			err := cmd.Run()
			if cmd.ProcessState != nil {
				return cmd.ProcessState.ExitCode(), nil
			}
			// Another goroutine's fork holds a file that was just staged open until its own exec.
			if !errors.Is(err, syscall.ETXTBSY) {
				return -1, err
			}
			time.Sleep(time.Millisecond)
		}
	}
	return -1, fmt.Errorf("%s is not among the inputs or on the action's PATH", program)
}

func (f *Fake) stage(digest *repb.Digest, dir string, lose bool) (lost []*repb.Digest, err error) {
	var d repb.Directory
	if err := f.load(digest, &d); err != nil {
		return nil, err
	}
	if err := errors.Join(f.checkDirectory(&d), os.MkdirAll(dir, 0o777)); err != nil {
		return nil, err
	}
	for _, file := range d.Files {
		if lose {
			f.Evict(file.Digest)
		}
		data, err := f.need(file.Digest, "the input "+file.Name)
		if status.Code(err) == codes.FailedPrecondition {
			lost = append(lost, file.Digest)
			continue
		} else if err != nil {
			return nil, err
		}
		mode := fs.FileMode(0o444)
		if file.IsExecutable {
			mode = 0o555
		}
		if err := os.WriteFile(filepath.Join(dir, file.Name), data, mode); err != nil {
			return nil, err
		}
	}
	for _, link := range d.Symlinks {
		if err := os.Symlink(link.Target, filepath.Join(dir, link.Name)); err != nil {
			return nil, err
		}
	}
	for _, child := range d.Directories {
		more, err := f.stage(child.Digest, filepath.Join(dir, child.Name), lose)
		if err != nil {
			return nil, err
		}
		lost = append(lost, more...)
	}
	return lost, nil
}

func (f *Fake) collect(dir string, outputs []string, r *repb.ActionResult) error {
	for _, name := range outputs {
		var d repb.Directory
		var tree repb.Tree
		err := f.entry(filepath.Join(dir, name), &d, &tree, map[key]bool{})
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case d.Files != nil:
			r.OutputFiles = append(r.OutputFiles, &repb.OutputFile{Path: name, Digest: d.Files[0].Digest, IsExecutable: d.Files[0].IsExecutable})
		case d.Symlinks != nil:
			r.OutputSymlinks = append(r.OutputSymlinks, &repb.OutputSymlink{Path: name, Target: d.Symlinks[0].Target})
		default:
			last := len(tree.Children) - 1
			tree.Root, tree.Children = tree.Children[last], tree.Children[:last]
			r.OutputDirectories = append(r.OutputDirectories, &repb.OutputDirectory{Path: name, TreeDigest: f.Put(marshal(&tree))})
		}
	}
	return nil
}

// entry adds a path to its parent, and each folder under it to the tree, children first.
func (f *Fake) entry(path string, parent *repb.Directory, tree *repb.Tree, seen map[key]bool) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		parent.Symlinks = append(parent.Symlinks, &repb.SymlinkNode{Name: info.Name(), Target: target})
		return err
	case !info.IsDir():
		data, err := os.ReadFile(path)
		parent.Files = append(parent.Files, &repb.FileNode{Name: info.Name(), Digest: f.Put(data), IsExecutable: info.Mode()&0o100 != 0})
		return err
	}
	entries, err := os.ReadDir(path)
	d := &repb.Directory{}
	for _, e := range entries {
		err = errors.Join(err, f.entry(filepath.Join(path, e.Name()), d, tree, seen))
	}
	k := keyOf(marshal(d))
	if !seen[k] {
		seen[k], tree.Children = true, append(tree.Children, d)
	}
	parent.Directories = append(parent.Directories, &repb.DirectoryNode{Name: info.Name(), Digest: k.proto()})
	return err
}
