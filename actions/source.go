package actions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/privatekey"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/work"
)

// Source is what is known of a file outside the cache.
type Source struct {
	work.Blob
	// Stamp is from before the file was read. It vouches for the blob unless Young.
	Stamp stamp.Stamp
	// Young says that the file could still be written without its stamp moving.
	Young bool
	// Pointer says that the file is what Git LFS leaves in place of the real one.
	Pointer bool
}

// ReadSource digests a file, and copies its bytes to w. It refuses one that holds a
// key for signing paks, of which it gives out neither a byte nor a digest.
func ReadSource(w io.Writer, path string) (Source, error) {
	s := Source{Stamp: stamp.Of(path)}
	s.Young = !s.Stamp.Settle()
	f, err := busy.Open(path)
	if err != nil {
		return s, describeUnreadable(path, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return s, err
	}
	// Windows calls a file irregular that a cloud drive keeps.
	if info.Mode().Type()&^fs.ModeIrregular != 0 {
		return s, errors.New("is not a plain file")
	}
	s.Executable = info.Mode()&0o100 != 0
	first := &firstBytes{Writer: w}
	s.Digest, s.Size, err = digest.Copy(first, f)
	s.Pointer = first.pointer && s.Size < 1024
	if err != nil && !errors.Is(err, errPrivateKey) {
		err = describeUnreadable(path, err)
	}
	return s, err
}

var errPrivateKey = errors.New("holds a private key, which must not enter a pak, an action or the cache")

type firstBytes struct {
	io.Writer
	seen, pointer bool
}

func (f *firstBytes) Write(p []byte) (int, error) {
	if !f.seen {
		f.seen, f.pointer = true, bytes.HasPrefix(p, []byte(cook.LFSPointer))
		// The first write is the whole of so small a file.
		if len(p) <= privatekey.MaxFile && privatekey.In(p) {
			return 0, errPrivateKey
		}
	}
	return f.Writer.Write(p)
}

// describeUnreadable words an error to follow the file's name.
func describeUnreadable(path string, err error) error {
	if target, linkErr := os.Readlink(path); linkErr == nil && stamp.Of(path) == stamp.Absent {
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("is a symbolic link to %s, which does not exist", target)
		}
		return fmt.Errorf("is a symbolic link to %s, which leads to no file: %w", target, errors.Unwrap(err))
	}
	if busy.Is(err) {
		return errors.New("is locked by another program")
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("is not readable: %w", err)
}

// Unchanged reports whether the file at path is still this source.
func (s *Source) Unchanged(path string) bool {
	// Equal bytes are not enough: they may have been others in between.
	if same := stamp.Of(path) == s.Stamp; !same || !s.Young {
		return same
	}
	now, err := ReadSource(io.Discard, path)
	return err == nil && now.Blob == s.Blob
}
