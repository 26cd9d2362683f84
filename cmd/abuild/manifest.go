package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild"
	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/sandbox"
)

const manifestFlag = "manifest"

// withManifestFlag gives a verb that builds its --manifest. It is no setting, since
// it changes the sandbox and is for releases alone.
func withManifestFlag(verb *cobra.Command) *cobra.Command {
	verb.Flags().String(manifestFlag, "", "build in the strict sandbox, and write the SHA-256 of every source, tool and output to `FILE`")
	return verb
}

// builder returns the call of the engine that a build's flags ask for.
func (a *app) builder(verb *cobra.Command, w *workspace) (func(graph.Options, graph.Request) *buildlog.Report, error) {
	ctx := verb.Context()
	path, _ := verb.Flags().GetString(manifestFlag)
	switch {
	case !verb.Flags().Changed(manifestFlag):
		return func(o graph.Options, r graph.Request) *buildlog.Report { return graph.Build(ctx, o, r) }, nil
	case path == "":
		return nil, wrongCall{errors.New("--manifest needs a file to write")}
	case verb.Flags().Changed("sandbox") && sandbox.Mode(a.sandbox) != sandbox.Strict:
		return nil, wrongCall{diag.Errorf("", "--manifest needs the strict sandbox, or commands could read what it does not list").WithFix("leave out --sandbox")}
	}
	// A manifest says what these tools made of these sources. A server's word is no proof
	// of that, and a farm's tools are not the ones listed.
	if verb.Flags().Changed("remote-executor") && a.remote.executor != "" {
		return nil, wrongCall{diag.Errorf("", "--manifest lists this machine's tools, so it cannot use a farm").WithFix("leave out --remote-executor")}
	}
	a.sandbox, a.remote.acceptCached, a.remote.noFarm = sandboxFlag(sandbox.Strict), false, true
	return func(o graph.Options, r graph.Request) *buildlog.Report {
		report, l := graph.Record(ctx, o, r, "")
		if l != nil {
			w.addSettings(l)
			report.Errors = messagesOf(w.writeManifest(path, r, l))
		}
		return report
	}, nil
}

// addSettings adds the sources that are read before the engine starts.
func (w *workspace) addSettings(l *ledger.Ledger) {
	for name, text := range w.settings.Files {
		l.Sources = append(l.Sources, ledger.File{Name: name, SHA256: sha256.Sum256(text), Size: int64(len(text))})
	}
}

func (w *workspace) writeManifest(path string, r graph.Request, l *ledger.Ledger) error {
	if len(l.Outputs) == 0 {
		return diag.Errorf(path, "the build has no output to describe").WithFix("name a label that makes a file, such as a pak")
	}
	if err := w.checkManifestPlace(path, l); err != nil {
		return err
	}
	builder, err := thisBuilder()
	if err != nil {
		return err
	}
	for i := range l.Tools {
		if !w.isSystemPath(l.Tools[i].Path) {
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
		return cannotWrite(path, err)
	}
	return nil
}

// checkManifestPlace keeps a manifest from replacing a file that it describes.
func (w *workspace) checkManifestPlace(path string, l *ledger.Ledger) error {
	there, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return cannotWrite(path, err)
	}
	isThere := func(f ledger.File) bool {
		if f.Size != there.Size() {
			return false
		}
		info, err := os.Stat(filepath.Join(w.root, filepath.FromSlash(f.Name)))
		return err == nil && os.SameFile(info, there)
	}
	if slices.ContainsFunc(l.Sources, isThere) || slices.ContainsFunc(l.Outputs, func(o ledger.Output) bool { return isThere(o.File) }) {
		return diag.Errorf(path, "the build reads or writes this file, so the manifest cannot replace it").
			WithFix("give --manifest a file that no glob takes, such as abuild-out/manifest.json")
	}
	return nil
}

// isSystemPath reports whether a path tells nothing of the user or of the checkout.
func (w *workspace) isSystemPath(path string) bool {
	holds := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
	home, _ := os.UserHomeDir()
	if home = filepath.Clean(home); holds(home) || holds(w.root) {
		return false
	}
	return slices.ContainsFunc([]string{"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/opt", "/nix/store", "/gnu/store"}, holds)
}

func thisBuilder() (ledger.Builder, error) {
	identity := abuild.CookerIdentity()
	b := ledger.Builder{Version: version, Go: runtime.Version(), Cookers: hex.EncodeToString(identity[:])}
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

func readManifest(ctx context.Context, path string) (*ledger.Manifest, error) {
	text, err := manifestText(ctx, path)
	if err != nil {
		return nil, err
	}
	m, err := ledger.Decode(text)
	if err != nil {
		return nil, badManifest(path, err)
	}
	return m, nil
}

func badManifest(path string, err error) error {
	m := diag.From(err)
	m.File, m.Text = path, "not a manifest that abuild can use: "+m.Text
	if m.Fix == "" {
		m.Fix = "give a file that `abuild LABEL --manifest FILE` wrote"
	}
	return m
}

// manifestText reads a file or a pipe.
func manifestText(ctx context.Context, path string) ([]byte, error) {
	const limit = ledger.MaxManifest
	f, err := os.Open(path)
	if err != nil {
		return nil, diag.Errorf(path, "cannot read it: %v", errors.Unwrap(err))
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	tooLarge := badManifest(path, errors.New("it is over "+units.Size(limit)))
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), diag.Errorf(path, "cannot read it: %v", errors.Unwrap(err)))
	} else if len(text) > limit {
		return nil, tooLarge
	}
	return text, nil
}
