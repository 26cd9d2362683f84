package merkle

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
)

var content = remote.DigestOf([]byte("content"))

func sample(t testing.TB) (files []File, tree []byte) {
	files = []File{{"a.b", content, false}, {"a/x", content, true}, {"twin/x", content, true}, {"é", content, false}}
	var f Folder
	for _, file := range slices.Backward(files) {
		f.Add(file)
	}
	f.AddFolder("empty/too")
	tree, err := f.Tree()
	if err != nil {
		t.Fatal(err)
	}
	return files, tree
}

func TestATreeReadsBack(t *testing.T) {
	files, tree := sample(t)
	if got, err := ReadTree(tree); err != nil || !slices.Equal(got, files) {
		t.Errorf("got %v, %v", got, err)
	}
	var message repb.Tree
	if err := proto.Unmarshal(tree, &message); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, folder := range message.GetRoot().GetDirectories() {
		names = append(names, folder.GetName())
	}
	if !slices.Equal(names, []string{"a", "empty", "twin"}) || len(message.GetChildren()) != 3 {
		t.Errorf("the root has %q, and there are %d children", names, len(message.GetChildren()))
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	files := func(names ...string) *repb.Tree {
		root := &repb.Directory{}
		for _, name := range names {
			root.Files = append(root.Files, &repb.FileNode{Name: name, Digest: content.Proto()})
		}
		return &repb.Tree{Root: root}
	}
	// Each level names the one below twice.
	doubling := files("leaf")
	for range 64 {
		data, _ := proto.Marshal(doubling.GetRoot())
		below := remote.DigestOf(data).Proto()
		doubling.Children = append(doubling.Children, doubling.GetRoot())
		doubling.Root = &repb.Directory{Directories: []*repb.DirectoryNode{{Name: "a", Digest: below}, {Name: "b", Digest: below}}}
	}
	for _, c := range []struct {
		want string
		tree *repb.Tree
	}{
		{"cannot be a file's name", files("..")},
		{"cannot be a file's name", files(".")},
		{"cannot be a file's name", files("")},
		{"cannot be a file's name", files("a/b")},
		{"cannot be a file's name", files("a\x00")},
		{"twice", files("\u00e9", "e\u0301")},
		{"longer paths", files(strings.Repeat("a", 5000))},
		{"more files", doubling},
		{"lacks its folder", &repb.Tree{Root: doubling.GetRoot()}},
		{"symbolic link", &repb.Tree{Root: &repb.Directory{Symlinks: []*repb.SymlinkNode{{Name: "a"}}}}},
		{"well-formed", &repb.Tree{Root: &repb.Directory{Files: []*repb.FileNode{{Name: "a"}}}}},
	} {
		data, _ := proto.Marshal(c.tree)
		if _, err := ReadTree(data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzReadTree(f *testing.F) {
	_, tree := sample(f)
	f.Add(tree)
	f.Fuzz(func(t *testing.T, tree []byte) {
		files, _ := ReadTree(tree)
		for i, file := range files {
			if !filepath.IsLocal(file.Path) || i > 0 && files[i-1].Path >= file.Path {
				t.Errorf("%q was let through", file.Path)
			}
		}
	})
}
