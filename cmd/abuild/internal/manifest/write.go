// Package manifest writes and reads the files of --manifest, whose format is in package ledger.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
)

// AddSettings adds the sources that are read before the engine starts.
func AddSettings(w *workspace.Workspace, l *ledger.Ledger) {
	for name, text := range w.Settings.Files {
		l.Sources = append(l.Sources, ledger.File{Name: name, SHA256: sha256.Sum256(text), Size: int64(len(text))})
	}
}

// Write describes a build's ledger in the file at path.
func Write(p driver.Program, w *workspace.Workspace, path string, r graph.Request, l *ledger.Ledger) error {
	if len(l.Outputs) == 0 {
		return diag.Errorf(path, "the build has no output to describe").WithFix("name a label that makes a file, such as a pak")
	}
	if err := checkPlace(w, path, l); err != nil {
		return err
	}
	builder, err := Builder(p)
	if err != nil {
		return err
	}
	for i := range l.Tools {
		if !isSystemPath(w, l.Tools[i].Path) {
			l.Tools[i].Path = ""
		}
	}
	m := ledger.Manifest{Ledger: *l, Builder: builder, Request: ledger.Request{Labels: r.Labels, Platforms: r.Platforms, Config: r.Config, Folder: r.Package}}
	text, err := m.Encode()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if info, absent := os.Stat(path); err == nil && absent == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, text, 0o666) // A pipe or a device is not to be replaced.
	} else if err == nil {
		err = atomicfile.WriteBytes(path, text)
	}
	if err != nil {
		return diag.CannotWrite(path, err)
	}
	return nil
}

// checkPlace keeps a manifest from replacing a file that it describes.
func checkPlace(w *workspace.Workspace, path string, l *ledger.Ledger) error {
	there, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return diag.CannotWrite(path, err)
	}
	isThere := func(f ledger.File) bool {
		if f.Size != there.Size() {
			return false
		}
		info, err := os.Stat(filepath.Join(w.Root, filepath.FromSlash(f.Name)))
		return err == nil && os.SameFile(info, there)
	}
	if slices.ContainsFunc(l.Sources, isThere) || slices.ContainsFunc(l.Outputs, func(o ledger.Output) bool { return isThere(o.File) }) {
		return diag.Errorf(path, "the build reads or writes this file, so the manifest cannot replace it").
			WithFix("give --manifest a file that no glob takes, such as abuild-out/manifest.json")
	}
	return nil
}

// isSystemPath reports whether a path tells nothing of the user or of the checkout.
func isSystemPath(w *workspace.Workspace, path string) bool {
	holds := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
	home, _ := os.UserHomeDir()
	if home = filepath.Clean(home); holds(home) || holds(w.Root) {
		return false
	}
	return slices.ContainsFunc([]string{"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/opt", "/nix/store", "/gnu/store"}, holds)
}

// Builder describes this abuild.
func Builder(p driver.Program) (ledger.Builder, error) {
	identity := p.Identity()
	b := ledger.Builder{Version: p.Version, Go: runtime.Version(), Cookers: hex.EncodeToString(identity[:])}
	path, err := os.Executable()
	if err != nil {
		return b, err
	}
	hash := sha256.New()
	if _, err := actions.ReadSource(hash, path); err != nil {
		return b, diag.Errorf(path, "abuild's own file %v", err)
	}
	hash.Sum(b.SHA256[:0])
	return b, nil
}
