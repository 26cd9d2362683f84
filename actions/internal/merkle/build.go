// Package merkle writes and reads folders as the Remote Execution API holds them.
package merkle

import (
	"maps"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
)

// File is a file below a folder. Its path has slashes.
type File struct {
	Path       string
	Digest     remote.Digest
	Executable bool
}

// Folder gathers files. The zero value is an empty one.
type Folder struct {
	files   map[string]File
	folders map[string]*Folder
}

// Add puts a file at its path, in place of any that is there.
func (f *Folder) Add(file File) {
	at := strings.LastIndexByte(file.Path, '/')
	if f = f.AddFolder(file.Path[:max(at, 0)]); f.files == nil {
		f.files = map[string]File{}
	}
	f.files[file.Path[at+1:]] = file
}

// AddFolder returns the folder at a path, which it makes if there is none.
func (f *Folder) AddFolder(path string) *Folder {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" {
			continue
		}
		if f.folders == nil {
			f.folders = map[string]*Folder{}
		}
		if f.folders[name] == nil {
			f.folders[name] = &Folder{}
		}
		f = f.folders[name]
	}
	return f
}

// Encode returns the folder's Directory message, and then each distinct one below it.
// It fails if a name is not UTF-8.
func (f *Folder) Encode() ([][]byte, error) {
	e := encoder{all: [][]byte{nil}, seen: map[remote.Digest]bool{}}
	root, err := e.encode(f)
	e.all[0] = root
	return e.all, err
}

// Tree returns the folder as a Tree message, which is how a result holds one.
func (f *Folder) Tree() (tree []byte, err error) {
	folders, err := f.Encode()
	for i, folder := range folders {
		field := childrenField
		if i == 0 {
			field = rootField
		}
		tree = protowire.AppendBytes(protowire.AppendTag(tree, field, protowire.BytesType), folder)
	}
	return tree, err
}

// The fields of a Tree, and of a Directory.
const (
	rootField, childrenField             protowire.Number = 1, 2
	filesField, foldersField, linksField protowire.Number = 1, 2, 3
)

type encoder struct {
	all  [][]byte
	seen map[remote.Digest]bool
}

func (e *encoder) encode(f *Folder) ([]byte, error) {
	var message repb.Directory
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		file := f.files[name]
		message.Files = append(message.Files, &repb.FileNode{Name: name, Digest: file.Digest.Proto(), IsExecutable: file.Executable})
	}
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		data, err := e.encode(f.folders[name])
		if err != nil {
			return nil, err
		}
		d := remote.DigestOf(data)
		if !e.seen[d] {
			e.seen[d], e.all = true, append(e.all, data)
		}
		message.Directories = append(message.Directories, &repb.DirectoryNode{Name: name, Digest: d.Proto()})
	}
	return proto.Marshal(&message)
}
