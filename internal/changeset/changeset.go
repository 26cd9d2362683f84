// Package changeset changes several of a user's files all at once or not at all.
//
// Every step is a rename, and a file that is replaced stays beside its successor until
// the last step is done. So undoing needs no room on the disk, and gives each file
// back its bytes, mode and time.
package changeset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
)

// Set is moves and then writes. Paths start from Root, and have slashes.
type Set struct {
	Root   string
	Moves  []Move
	Writes []Write
}

// Move renames a file or folder. It replaces nothing, and makes the folders that it needs.
type Move struct{ From, To string }

// Write gives a file new bytes. It follows a link, and keeps the file's mode.
type Write struct {
	Path string // after the moves
	// Old is what the file must still hold, and is nil if it must not exist.
	Old, New []byte
}

func (s *Set) host(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// Apply checks the set and makes its changes. If one fails, or ctx ends before the
// last, it undoes the others. Its error is ctx's or a diag.List.
func (s *Set) Apply(ctx context.Context) error {
	if err := s.Check(); err != nil {
		return err
	}
	a := &applying{Set: s}
	for _, m := range s.Moves {
		if err := a.step(ctx, m.From, "moved", func() error { return a.move(m) }); err != nil {
			return err
		}
	}
	for _, w := range s.Writes {
		if err := a.step(ctx, s.origin(w.Path), "written", func() error { return a.write(w) }); err != nil {
			return err
		}
	}
	for _, name := range a.replaced {
		_ = busy.Remove(name) // It is hidden, and harms nothing.
	}
	return nil
}

type applying struct {
	*Set
	undo     []func() error
	replaced []string
}

func (a *applying) step(ctx context.Context, name, verb string, do func() error) error {
	err := ctx.Err()
	if err == nil {
		if err = do(); err == nil {
			return nil
		}
	}
	var stuck diag.List
	for _, undo := range slices.Backward(a.undo) {
		if err := undo(); err != nil {
			stuck = append(stuck, diag.Errorf("", "a change could not be undone: %v", err).WithFix("do that by hand"))
		}
	}
	if ctx.Err() != nil && stuck == nil {
		return ctx.Err()
	}
	m := diag.Errorf(name, "cannot be %s: %v", verb, diag.Cause(err))
	if busy.Is(err) {
		m.Fix = "close the program that has it open"
	}
	if stuck == nil {
		m.Notes = []string{"nothing was changed"}
	}
	return append(diag.List{m}, stuck...)
}

func (a *applying) rename(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s is in the way", filepath.Base(to))
	}
	if err := busy.Rename(from, to); err != nil {
		return err
	}
	a.undo = append(a.undo, func() error { return busy.Rename(to, from) })
	return nil
}

func (a *applying) makeFolder(name string) error {
	if _, err := os.Stat(a.host(name)); err == nil || name == "." {
		return err
	}
	if err := a.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if err := os.Mkdir(a.host(name), 0o777); err != nil {
		return err
	}
	a.undo = append(a.undo, func() error { return busy.Remove(a.host(name)) })
	return nil
}

// beside returns a new name in a file's folder, which globs pass over.
func beside(host, suffix string) string {
	return filepath.Join(filepath.Dir(host), fmt.Sprintf(".abuild-%016x%s", rand.Uint64(), suffix))
}

func (a *applying) move(m Move) error {
	from := a.host(m.From)
	if filename.Fold(m.From) == filename.Fold(m.To) { // Some disks take the two for one file.
		between := beside(from, ".moved")
		if err := a.rename(from, between); err != nil {
			return err
		}
		from = between
	}
	if err := a.makeFolder(path.Dir(m.To)); err != nil {
		return err
	}
	return a.rename(from, a.host(m.To))
}

func (a *applying) write(w Write) error {
	host := a.host(w.Path)
	if w.Old == nil {
		if err := a.makeFolder(path.Dir(w.Path)); err != nil {
			return err
		}
		temp, err := a.create(host, w.New)
		if err != nil {
			return err
		}
		return a.rename(temp, host)
	}
	host, err := filepath.EvalSymlinks(host)
	if err != nil {
		return err
	}
	info, err := os.Stat(host)
	if err != nil {
		return err
	}
	switch now, err := os.ReadFile(host); {
	case err != nil || bytes.Equal(now, w.New): // Links can give one file two paths.
		return err
	case !bytes.Equal(now, w.Old):
		return errors.New("it has changed since abuild read it")
	}
	temp, err := a.create(host, w.New)
	if err == nil {
		err = os.Chmod(temp, info.Mode().Perm())
	}
	old := beside(host, ".old")
	if err == nil {
		err = a.rename(host, old)
	}
	if err != nil {
		return err
	}
	a.replaced = append(a.replaced, old)
	return a.rename(temp, host)
}

// create writes a new file beside another, and returns its path.
func (a *applying) create(host string, data []byte) (string, error) {
	f, err := os.OpenFile(beside(host, ".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	a.undo = append(a.undo, func() error { return busy.Remove(f.Name()) })
	_, err = f.Write(data)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return f.Name(), err
}
