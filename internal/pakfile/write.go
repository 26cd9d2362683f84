package pakfile

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"io"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

// CheckNotAnInput keeps a slip of -o from replacing a file that the verb reads.
func CheckNotAnInput(output string, inputs ...string) error {
	existing, err := os.Stat(output)
	for _, input := range inputs {
		if info, inputErr := os.Stat(input); err == nil && inputErr == nil && os.SameFile(existing, info) {
			return diag.WrongCall(diag.Errorf(output, "this is an input, and would be lost").WithFix("give -o another file"))
		}
	}
	return nil
}

// Replace replaces a file with what fill writes, and returns its size. An
// existing file keeps its mode, and a link is followed.
func Replace(path string, fill func(io.Writer) error) (size int64, err error) {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, absent := os.Stat(target)
	switch {
	case absent != nil:
	case !old.Mode().IsRegular():
		return 0, diag.Errorf(path, "cannot write a pak here: it is not a regular file").WithFix("give -o a file's name")
	case holdsPrivateKey(target):
		return 0, diag.Errorf(path, "this is a private key, and would be lost").WithFix("give -o another file")
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return 0, diag.CannotWrite(path, err)
	}
	var fillErr error
	err = atomicfile.Write(target, 0o666, func(f *os.File) error {
		w := bufio.NewWriter(f)
		fillErr = fill(w)
		// Flush gives the error of any write, which so is told from a fault of the input.
		if err := w.Flush(); err != nil {
			fillErr = nil
			return err
		}
		if absent == nil {
			_ = f.Chmod(old.Mode().Perm()) // Not every file system has modes.
		}
		size, _ = f.Seek(0, io.SeekCurrent)
		return fillErr
	})
	if err != nil && fillErr == nil {
		return 0, diag.CannotWrite(path, err)
	}
	return size, err
}

// Sign writes the pak at path, signed, to target, which may be the same file.
func Sign(ctx context.Context, path, target string, key ed25519.PrivateKey) error {
	return With(path, nil, func(r File) error {
		_, err := Replace(target, func(w io.Writer) error {
			// Windows does not rename over a file that is open.
			defer r.Close()
			return pak.Sign(ctx, w, r.Reader, key)
		})
		return err
	})
}
