package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/abuild/abuild/cmd/abuild/internal/manifest"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/units"
)

// Manifest builds what a manifest describes, or else the labels, and compares.
func (v *Verification) Manifest(ctx context.Context, file string, labels []string) error {
	m, err := manifest.Read(ctx, file)
	if err != nil {
		return err
	}
	w, err := v.open()
	if err != nil {
		return err
	}
	request, err := v.recordedRequest(w, file, m.Request, labels)
	if err != nil {
		return err
	}
	if err := v.compareBuilder(file, m.Builder); err != nil {
		return err
	}
	b, err := v.newRebuilder(w, request)
	if err != nil {
		return err
	}
	defer b.close()
	v.say("Building from nothing")
	found, err := v.rebuild(ctx, b.first)
	if err != nil {
		return err
	} else if found == nil {
		return v.blameSources(ctx, w, file, m)
	}
	outputsAgree := v.reportChanges(file, ledger.Changes(&m.Ledger, found))
	if n := len(v.Errors); n > 0 && outputsAgree {
		v.Errors[n-1].Notes = append(v.Errors[n-1].Notes, "even so, every output is as recorded")
	} else if n > 0 && v.Result.Changes[0].Kind == "output" {
		v.Errors[n-1].Fix = "the sources and tools are as recorded: `abuild verify " + strings.Join(request.Labels, " ") + "` looks for an action that is not reproducible"
	}
	v.Verdict = fmt.Sprintf("%s holds: the rebuild has the same %s, %s and %s", file,
		units.Count(len(m.Sources), "source"), units.Count(len(m.Tools), "tool file"), units.Count(len(m.Outputs), "output"))
	return nil
}

// recordedRequest returns the manifest's request, whatever the settings say. The
// command line may replace a part of it.
func (v *Verification) recordedRequest(w *workspace.Workspace, file string, r ledger.Request, labels []string) (graph.Request, error) {
	from, changed := *w, v.Typed.Changed
	if from.Applied = nil; !changed("platform") {
		v.Platforms = r.Platforms
	}
	if !changed("config") {
		v.Config = r.Config
	}
	if len(labels) == 0 {
		labels, from.Folder = r.Labels, r.Folder
	}
	request, err := v.Request(&from, labels)
	if err == nil {
		return request, nil
	}
	// The fault is the manifest's if it has the same one by itself.
	from.Folder = r.Folder
	if _, own := from.Request(r.Labels, r.Platforms, r.Config); own != nil && own.Error() == err.Error() {
		m := diag.From(err)
		m.File, m.Text = file, "it asks for a build that cannot be made here: "+m.Text
		return request, m
	}
	return request, err
}

// compareBuilder fails for another version. Any other program of this version, such
// as that for another system, should build the same, and the outputs will tell.
func (v *Verification) compareBuilder(file string, recorded ledger.Builder) error {
	this, err := manifest.Builder(v.Program)
	switch {
	case err != nil:
	case recorded.Version != this.Version:
		v.fail(diag.Errorf(file, "it was built with abuild %.100s, and this is %s", recorded.Version, this.Version).WithFix("verify it with that version"))
	case recorded.Cookers != this.Cookers:
		v.warn(diag.Errorf(file, "it was built with another build of abuild %s, whose cookers' source or Go version (%.100s) differs", this.Version, recorded.Go))
	}
	return err
}

func (v *Verification) reportChanges(file string, changes []ledger.Change) (outputsAgree bool) {
	outputsAgree = true
	for _, c := range changes {
		m := &diag.Message{File: c.Name}
		if c.Kind == "tool" {
			m.File = "tool " + c.Name
		}
		switch c.How {
		case "added":
			m.Text = fmt.Sprintf("this %s was added: %s does not list it", c.Kind, file)
		case "removed":
			m.Text = fmt.Sprintf("this %s is gone: %s lists it, and the build no longer has it", c.Kind, file)
		default:
			m.Text, m.Notes = fmt.Sprintf("this %s differs from %s", c.Kind, file), []string{"recorded " + c.Expected, "found    " + c.Found}
		}
		// It is one person's. If it matters, an output or a tool differs too.
		if c.Kind == "source" && c.Name == layout.LocalSettings {
			v.warn(m)
			continue
		}
		outputsAgree = outputsAgree && c.Kind != "output"
		v.Result.Changes = append(v.Result.Changes, c)
		v.fail(m)
	}
	return outputsAgree
}

// blameSources says which recorded sources differ, after a rebuild that failed. It
// opens only names within the workspace.
func (v *Verification) blameSources(ctx context.Context, w *workspace.Workspace, file string, m *ledger.Manifest) error {
	var recorded, found ledger.Ledger
	for _, f := range m.Sources {
		name, err := filepath.Localize(f.Name)
		if err != nil {
			continue
		}
		recorded.Sources = append(recorded.Sources, f)
		if f.SHA256, err = hashStart(ctx, filepath.Join(w.Root, name), -1); err == nil {
			found.Sources = append(found.Sources, f)
		}
	}
	v.reportChanges(file, ledger.Changes(&recorded, &found))
	return ctx.Err()
}

// hashStart returns the SHA-256 of a file's first bytes, or all if limit is -1.
func hashStart(ctx context.Context, name string, limit int64) (sum [32]byte, err error) {
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // Opening a pipe would wait for ever.
	if err != nil {
		return sum, errors.Unwrap(err)
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return sum, cmp.Or(ctx.Err(), errors.New("not a plain file"))
	}
	if limit < 0 {
		limit = info.Size()
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(f, limit))
	return [32]byte(hash.Sum(nil)), cmp.Or(ctx.Err(), err)
}
