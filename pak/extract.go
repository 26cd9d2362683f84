package pak

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/filename"
)

const (
	looseIndex = "abuild.index"
	// looseByID is the folder of the entries whose names cannot be paths.
	looseByID = "abuild.by-id"

	maxPathElement = 255
	maxPath        = 1000
	maxPathDepth   = 100
)

// Extract writes entries of the pak into a folder, which it makes if need be,
// with an index that makes the folder mountable. Whatever the names, and
// whatever links the folder holds, it writes nothing outside it.
func (r *Reader) Extract(ctx context.Context, dir string, entries []Entry) error {
	o, err := r.Options()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	paths := loosePaths(entries)
	for i, e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := replace(root, paths[i], func(w io.Writer) error { return r.Copy(ctx, w, e) }); err != nil {
			return err
		}
	}
	return replace(root, looseIndex, func(w io.Writer) error { return writeLooseIndex(w, o, entries, paths) })
}

// loosePaths gives each entry a path of its own, also on a disk that ignores
// case and Unicode's forms: its name where that will do.
func loosePaths(entries []Entry) []string {
	taken := map[string]bool{looseIndex: true, looseByID: true}
	paths := make([]string, len(entries))
	for i, e := range entries {
		if !canBePath(e.Name) {
			continue
		}
		paths[i] = e.Name
		for dir := path.Dir(filename.Fold(e.Name)); dir != "." && !taken[dir]; dir = path.Dir(dir) {
			taken[dir] = true
		}
	}
	for i, e := range entries {
		if folded := filename.Fold(paths[i]); folded == "" || taken[folded] {
			paths[i] = looseByID + "/" + e.ID.String()
		} else {
			taken[folded] = true
		}
	}
	return paths
}

func canBePath(name string) bool {
	if _, err := filepath.Localize(name); err != nil || name == "." || len(name) > maxPath {
		return false
	}
	if runtime.GOOS == "windows" && filename.NotOnWindows(name) != "" {
		return false
	}
	elements := strings.Split(name, "/")
	for _, element := range elements {
		if len(element) > maxPathElement {
			return false
		}
	}
	return len(elements) <= maxPathDepth && !strings.EqualFold(elements[0], looseIndex) && !strings.EqualFold(elements[0], looseByID)
}

// replace writes a file by rename, so that a damaged entry leaves nothing
// behind, and a link of that name is replaced and not written through.
func replace(root *os.Root, name string, fill func(io.Writer) error) error {
	target := filepath.FromSlash(name)
	cannotWrite := func(err error) error {
		return fmt.Errorf("cannot write %s: %w", filepath.Join(root.Name(), target), err)
	}
	if err := root.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return cannotWrite(err)
	}
	temp := filepath.Join(filepath.Dir(target), fmt.Sprintf(".abuild-%016x.tmp", rand.Uint64()))
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(err)
	}
	err = fill(f)
	if closeErr := f.Close(); err == nil && closeErr != nil {
		err = cannotWrite(closeErr)
	}
	if err == nil {
		if err = busy.Retry(func() error { return root.Rename(temp, target) }); err == nil {
			return nil
		}
		err = cannotWrite(err)
	}
	if root.Remove(temp) != nil { // Wine lacks that call.
		_ = busy.Remove(filepath.Join(root.Name(), temp))
	}
	return err
}

var looseEscapes = strings.NewReplacer("%", "%25", "\t", "%09", "\n", "%0A", "\r", "%0D")

// writeLooseIndex writes lines of fields between tabs, which C reads with no
// parser and a modder edits with no tool.
func writeLooseIndex(to io.Writer, o Options, entries []Entry, paths []string) error {
	w, escape := bufio.NewWriter(to), looseEscapes.Replace
	order := "little"
	if o.BigEndian {
		order = "big"
	}
	fmt.Fprintf(w, "abuild-index\t%d\t%s\t%s\n", Version, order, escape(o.Platform))
	for i, e := range entries {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s", e.ID, e.GUID, escape(e.Type), escape(paths[i]), escape(e.Name))
		for _, ref := range e.References {
			fmt.Fprintf(w, "\t%s:%s", ref.ID, ref.Mode)
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}
