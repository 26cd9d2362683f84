// Package workspace is the workspace as the command line sees it: where the user stands
// in it, and which flags its settings gave.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/settings"
)

// Workspace is the one that abuild was started in.
type Workspace struct {
	Root     string
	Folder   string // where in it the user is, with slashes
	Settings *settings.Settings
	Applied  map[string]settings.Value // the flags whose values came from there
	// Mismatch is the error of settings that pin another abuild.
	Mismatch *diag.Message
}

// Open finds the workspace, and gives its settings to the flags that the command line
// left unset. If the error is in those settings, it returns the workspace too.
func Open(flags *pflag.FlagSet, version string) (*Workspace, error) {
	root, here, err := find()
	if err != nil {
		return nil, err
	}
	w, err := At(root, flags, version)
	if relative, _ := filepath.Rel(root, here); relative != "." {
		w.Folder = filepath.ToSlash(relative)
	}
	return w, err
}

// At is Open for a known root, which need not have settings yet.
func At(root string, flags *pflag.FlagSet, version string) (w *Workspace, err error) {
	w = &Workspace{Root: root, Applied: map[string]settings.Value{}}
	if w.Settings, err = settings.Read(root, settable(flags)); err != nil {
		return w, err
	}
	if wanted := w.Settings.Version; wanted.Text != "" && strings.TrimPrefix(wanted.Text, "v") != version {
		w.Mismatch = wanted.Errorf("this workspace is built with abuild %s, and this is %s", wanted.Text, version).
			WithFix("install that version, or change this line for the whole team")
		return w, w.Mismatch
	}
	return w, w.Apply(flags)
}

// Bare returns a workspace with no settings.
func Bare(root string) *Workspace { return &Workspace{Root: root, Settings: &settings.Settings{}} }

// FindRoot returns the root of the workspace that the user is in.
func FindRoot() (string, error) {
	root, _, err := find()
	return root, err
}

// Exists reports whether the user is in a workspace.
func Exists() bool {
	_, err := FindRoot()
	return err == nil
}

func find() (root, here string, err error) {
	if here, err = os.Getwd(); err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err == nil {
		root, err = settings.FindRoot(here)
	}
	return root, here, err
}
