package reapitest

import (
	"context"
	"path"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// missing is the spec's error for blobs that an action needs.
func missing(digests ...*repb.Digest) error {
	failure := &errdetails.PreconditionFailure{}
	for _, d := range digests {
		failure.Violations = append(failure.Violations, &errdetails.PreconditionFailure_Violation{Type: "MISSING", Subject: "blobs/" + keyIn(d).String()})
	}
	s, _ := status.New(codes.FailedPrecondition, "blobs are missing").WithDetails(failure)
	return s.Err()
}

// need returns a blob. One that was evicted is no fault of the client's, but one that was never sent is.
func (f *Fake) need(d *repb.Digest, what string) ([]byte, error) {
	if err := f.checkDigest(d); err != nil {
		return nil, err
	}
	data, ok := f.blob(d)
	if ok {
		return data, nil
	}
	if f.Stored(d) == 0 {
		_ = f.refuse("%s was not uploaded first", what)
	}
	return nil, missing(d)
}

func (f *Fake) load(d *repb.Digest, m proto.Message) error {
	what := "the " + string(m.ProtoReflect().Descriptor().Name())
	data, err := f.need(d, what)
	if err != nil {
		return err
	}
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, m); err != nil {
		return f.refuse("%s cannot be read: %v", what, err)
	}
	if again, _ := proto.Marshal(m); !slices.Equal(again, data) {
		return f.refuse("%s is not in canonical form", what)
	}
	return nil
}

func (f *Fake) checkSorted(what string, list []string) error {
	for i := 1; i < len(list); i++ {
		if list[i-1] >= list[i] {
			return f.refuse("%s are not sorted and unique: %q comes before %q", what, list[i-1], list[i])
		}
	}
	return nil
}

func names[T interface{ GetName() string }](list []T) (all []string) {
	for _, item := range list {
		all = append(all, item.GetName())
	}
	return all
}

func isRelative(name string) bool {
	return name == "" || name == path.Clean(name) && !path.IsAbs(name) && !strings.HasPrefix(name+"/", "../")
}

// outputLists returns output_paths, and the two lists that servers before version 2.1 read.
func outputLists(c *repb.Command) (paths, files, folders []string) {
	return c.OutputPaths, c.OutputFiles, c.OutputDirectories //nolint:staticcheck // Old servers read them.
}

func outputsOf(c *repb.Command) []string {
	paths, files, folders := outputLists(c)
	if len(paths) > 0 {
		return paths
	}
	return slices.Concat(files, folders)
}

// action returns an action and its command if both are as the spec asks.
func (f *Fake) action(d *repb.Digest) (*repb.Action, *repb.Command, error) {
	a, c := &repb.Action{}, &repb.Command{}
	if err := f.load(d, a); err != nil {
		return nil, nil, err
	}
	if err := f.load(a.CommandDigest, c); err != nil {
		return nil, nil, err
	}
	return a, c, f.checkAction(a, c)
}

func (f *Fake) checkAction(a *repb.Action, c *repb.Command) error {
	properties := func(p *repb.Platform) (all []string) {
		for _, property := range p.GetProperties() {
			all = append(all, property.Name+"\x00"+property.Value)
		}
		return all
	}
	switch {
	case len(c.Arguments) == 0:
		return f.refuse("a command has no arguments")
	case !slices.Equal(properties(a.Platform), properties(c.Platform)): //nolint:staticcheck // Old servers read it.
		return f.refuse("the platform is not the same on Action and Command")
	case a.Timeout.AsDuration() < 0:
		return f.refuse("a timeout is negative")
	case !isRelative(c.WorkingDirectory):
		return f.refuse("the working directory %q is not in the input root", c.WorkingDirectory)
	}
	paths, files, folders := outputLists(c)
	old := slices.Sorted(slices.Values(slices.Concat(files, folders)))
	for _, sorted := range []struct {
		what string
		list []string
	}{
		{"environment variables", names(c.EnvironmentVariables)}, {"platform properties", properties(a.Platform)},
		{"output paths", paths}, {"output files", files}, {"output directories", folders}, {"output files and directories", old},
	} {
		if err := f.checkSorted(sorted.what, sorted.list); err != nil {
			return err
		}
	}
	if len(paths) > 0 && len(old) > 0 && !slices.Equal(paths, old) {
		return f.refuse("output_paths is %q, but output_files and output_directories are %q", paths, old)
	}
	for _, name := range outputsOf(c) {
		if path.IsAbs(name) || strings.HasSuffix(name, "/") || !isRelative(path.Join(c.WorkingDirectory, name)) {
			return f.refuse("the output %q is not a relative path", name)
		}
	}
	return f.checkDigest(a.InputRootDigest)
}

func (f *Fake) checkDirectory(d *repb.Directory) error {
	lists := [][]string{names(d.Files), names(d.Directories), names(d.Symlinks)}
	all := slices.Sorted(slices.Values(slices.Concat(lists...)))
	for _, list := range append(lists, all) {
		if err := f.checkSorted("directory entries", list); err != nil {
			return err
		}
	}
	for _, name := range all {
		if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
			return f.refuse("the directory entry %q is not one path segment", name)
		}
	}
	return nil
}

func (f *Fake) result(action *repb.Digest) *repb.ActionResult {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.results[keyIn(action)]
}

func (f *Fake) keep(action *repb.Digest, r *repb.ActionResult) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.results[keyIn(action)] = r
}

type inlineRequest interface {
	GetInlineStdout() bool
	GetInlineStderr() bool
	GetInlineOutputFiles() []string
}

// present returns a result as a client is to see it.
func (f *Fake) present(kept *repb.ActionResult, req inlineRequest) *repb.ActionResult {
	r, s := proto.CloneOf(kept), f.now()
	inline := func(asked bool, d *repb.Digest, into *[]byte) {
		if s.Inline && asked && d != nil && d.SizeBytes <= 64<<10 {
			*into, _ = f.read(d)
		}
	}
	inline(req.GetInlineStdout(), r.StdoutDigest, &r.StdoutRaw)
	inline(req.GetInlineStderr(), r.StderrDigest, &r.StderrRaw)
	for _, file := range r.OutputFiles {
		inline(slices.Contains(req.GetInlineOutputFiles(), file.Path), file.Digest, &file.Contents)
	}
	if s.UndeclaredOutput != "" {
		r.OutputFiles = append(r.OutputFiles, &repb.OutputFile{Path: s.UndeclaredOutput, Digest: f.Put([]byte("undeclared"))})
	}
	return r
}

type actionCache struct{ *Fake }

func (f actionCache) GetActionResult(_ context.Context, req *repb.GetActionResultRequest) (*repb.ActionResult, error) {
	if err := f.checkDigest(req.ActionDigest); err != nil {
		return nil, err
	}
	if r := f.result(req.ActionDigest); r != nil {
		return f.present(r, req), nil
	}
	return nil, status.Error(codes.NotFound, "no such result")
}

func (f actionCache) UpdateActionResult(_ context.Context, req *repb.UpdateActionResultRequest) (*repb.ActionResult, error) {
	if s := f.now(); s.Full {
		return nil, errFull
	} else if s.ReadOnly {
		return nil, status.Error(codes.PermissionDenied, "results may not be stored")
	}
	a, c, err := f.action(req.ActionDigest)
	if err != nil {
		return nil, err
	}
	if req.ActionResult == nil || req.ActionResult.ExitCode != 0 || a.DoNotCache {
		return nil, f.refuse("only a result with exit code 0, of an action that may be cached, is stored")
	}
	if err := f.checkResult(req.ActionResult, outputsOf(c)); err != nil {
		return nil, err
	}
	f.keep(req.ActionDigest, req.ActionResult)
	return req.ActionResult, nil
}

func (f *Fake) checkResult(r *repb.ActionResult, declared []string) error {
	var paths []string
	blobs := []*repb.Digest{r.StdoutDigest, r.StderrDigest}
	blobs = slices.DeleteFunc(blobs, func(d *repb.Digest) bool { return d == nil })
	for _, file := range r.OutputFiles {
		paths, blobs = append(paths, file.Path), append(blobs, file.Digest)
	}
	for _, folder := range r.OutputDirectories {
		paths = append(paths, folder.Path)
		var tree repb.Tree
		if err := f.load(folder.TreeDigest, &tree); err != nil {
			return err
		}
		if tree.Root == nil {
			return f.refuse("the tree of %q has no root", folder.Path)
		}
		children := map[key]bool{}
		for _, d := range tree.Children {
			children[keyOf(marshal(d))] = true
		}
		for _, d := range append(tree.Children, tree.Root) {
			if err := f.checkDirectory(d); err != nil {
				return err
			}
			for _, file := range d.Files {
				blobs = append(blobs, file.Digest)
			}
			for _, child := range d.Directories {
				if !children[keyIn(child.Digest)] {
					return f.refuse("the tree of %q lacks its folder %q", folder.Path, child.Name)
				}
			}
		}
	}
	for _, name := range paths {
		if !slices.Contains(declared, name) {
			return f.refuse("a result has %q, which its command does not declare", name)
		}
	}
	for _, d := range blobs {
		if _, err := f.need(d, "a blob of the result"); err != nil {
			return err
		}
	}
	slices.Sort(paths)
	return f.checkSorted("a result's paths", paths)
}

func marshal(m proto.Message) []byte {
	data, _ := proto.Marshal(m)
	return data
}
