package merkle

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/text/unicode/norm"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/remote"
)

const (
	// MaxTree is the size of the largest Tree message that is worth reading.
	MaxTree = 64 << 20
	// A small message can name one folder many times over, so what a tree lists is bounded,
	// at entryCost and its path's length for each entry: by its size, and by maxListing.
	minListing, listingPerByte, maxListing = 2 << 20, 16, 256 << 20
	entryCost                              = 256
	maxPath                                = 4096
	maxNode                                = 8 << 10
)

var (
	errMalformed = errors.New("is not a well-formed Tree message")
	errTooLarge  = errors.New("lists more files, or longer paths, than abuild takes from a server")
)

// ReadTree lists the files of a Tree message from a server, sorted, with names in NFC.
// No path leaves the folder, or is another's twin or folder.
func ReadTree(tree []byte) ([]File, error) {
	r := reader{children: map[remote.Digest][]byte{}, budget: min(minListing+listingPerByte*min(len(tree), MaxTree), maxListing)}
	var root []byte
	err := fields(tree, func(field protowire.Number, data []byte) error {
		switch field {
		case rootField:
			root = data
		case childrenField:
			r.children[remote.DigestOf(data)] = data
		}
		return r.spend(entryCost)
	})
	if err == nil {
		err = r.list(root, "")
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(r.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return r.files, nil
}

// fields visits the messages in a message. Decoding a whole one at once could take a
// hundred times its size.
func fields(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		field, kind, tag := protowire.ConsumeTag(message)
		if tag < 0 || kind != protowire.BytesType {
			return errMalformed
		}
		data, n := protowire.ConsumeBytes(message[tag:])
		if n < 0 {
			return errMalformed
		}
		if err := visit(field, data); err != nil {
			return err
		}
		message = message[tag+n:]
	}
	return nil
}

type reader struct {
	children map[remote.Digest][]byte
	files    []File
	budget   int
}

func (r *reader) spend(cost int) error {
	if r.budget -= cost; r.budget < 0 {
		return errTooLarge
	}
	return nil
}

// node is a file or a folder.
type node interface {
	proto.Message
	GetName() string
	GetDigest() *repb.Digest
}

func (r *reader) list(folder []byte, prefix string) error {
	taken := map[string]bool{}
	return fields(folder, func(field protowire.Number, data []byte) error {
		var n node
		switch field {
		case filesField:
			n = &repb.FileNode{}
		case foldersField:
			n = &repb.DirectoryNode{}
		case linksField:
			return errors.New("holds a symbolic link")
		default:
			return r.spend(entryCost)
		}
		if len(data) > maxNode || proto.Unmarshal(data, n) != nil {
			return errMalformed
		}
		d, err := remote.ParseDigest(n.GetDigest())
		name := norm.NFC.String(n.GetName())
		path := prefix + name
		switch {
		case err != nil:
			return errMalformed
		case len(path) > maxPath || r.spend(entryCost+len(prefix)+len(data)) != nil:
			return errTooLarge
		case !isName(name):
			return fmt.Errorf("holds %.80q, which cannot be a file's name", name)
		case taken[name]:
			return fmt.Errorf("holds %.80q twice", path)
		}
		taken[name] = true
		if file, ok := n.(*repb.FileNode); ok {
			r.files = append(r.files, File{path, d, file.GetIsExecutable()})
			return nil
		}
		child, ok := r.children[d]
		if !ok && d.Size > 0 {
			return fmt.Errorf("lacks its folder %.80q", path)
		}
		return r.list(child, path+"/")
	})
}

func isName(name string) bool {
	if runtime.GOOS == "windows" && (strings.Contains(name, `\`) || strings.TrimRight(name, ". ") != name) {
		return false
	}
	return name != "." && filepath.IsLocal(name) && !strings.ContainsAny(name, "/\x00")
}
