package actions

import (
	"fmt"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// sharedScheme changes with the way that a result is laid out in the shared cache.
const sharedScheme = "abuild-result-1"

// warningsPath is the output that holds a cook's warnings, if it has any.
const warningsPath = "warnings"

// outputPath is what a shared result calls an output. Its own path is no part of a cook's key.
func outputPath(index int) string { return fmt.Sprint("output-", index) }

// sharedKey is an Action of the Remote Execution API that names a result. Nothing runs it.
type sharedKey struct{ action, command []byte }

func (k *sharedKey) digest() remote.Digest { return remote.DigestOf(k.action) }

func local(b work.Blob) courier.Local { return courier.Local{Digest: b.Digest, Size: b.Size} }

// contents returns the SHA-256 of each input, given where it is, and then of each tool.
func (r *Runner) contents(a *work.Action, paths []string) ([]remote.Digest, error) {
	if a.Inline != nil { // It reads the digests that are in the recipe, and no bytes.
		return nil, nil
	}
	var all []remote.Digest
	for i, in := range a.Inputs {
		if in.EmptyDir {
			continue
		}
		d, err := r.courier.Name(local(in.Blob), paths[i])
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	if a.Command == nil {
		return all, nil
	}
	for _, tool := range a.Command.Tools {
		d, err := r.courier.Summary(tool.Digest, func() (hashes []byte, err error) {
			for _, file := range tool.Files {
				d, err := r.courier.Name(local(file.Blob), file.Path)
				if err != nil {
					return nil, err
				}
				hashes = append(hashes, d.Hash[:]...)
			}
			return hashes, nil
		})
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	return all, nil
}

// sharedKey returns the key of what the action gives in a sandbox. Its input root has the
// very bytes that the local key is the digest of, so the two cannot drift, and a file for
// each of the contents.
func (r *Runner) sharedKey(a *work.Action, contents []remote.Digest, mode sandbox.Mode) *sharedKey {
	var root merkle.Folder
	root.Add(merkle.File{Path: "recipe", Digest: remote.DigestOf(r.walk(a, mode).all)})
	for i, d := range contents {
		root.Add(merkle.File{Path: fmt.Sprint("input-", i), Digest: d})
	}
	folders, _ := root.Encode() // Only a name that is not UTF-8 can fail.

	files, dirs := []string{warningsPath}, []string(nil)
	for i, out := range a.Outputs {
		if out.Dir {
			dirs = append(dirs, outputPath(i))
		} else {
			files = append(files, outputPath(i))
		}
	}
	sorted := func(paths ...[]string) []string { return slices.Sorted(slices.Values(slices.Concat(paths...))) }
	//nolint:staticcheck // A server of the API's first versions reads only the deprecated lists.
	command := &repb.Command{
		Arguments: []string{sharedScheme}, OutputPaths: sorted(files, dirs), OutputFiles: sorted(files), OutputDirectories: sorted(dirs),
	}
	k := &sharedKey{}
	k.command, _ = proto.Marshal(command)
	k.action, _ = proto.Marshal(&repb.Action{
		CommandDigest: remote.DigestOf(k.command).Proto(), InputRootDigest: remote.DigestOf(folders[0]).Proto(),
	})
	return k
}
