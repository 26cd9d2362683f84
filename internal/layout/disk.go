package layout

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// IsWorkspace reports whether a folder on disk is the root of one.
func IsWorkspace(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, SettingsFile))
	return err == nil && !info.IsDir()
}

// IsLink reports whether an entry on disk may lead elsewhere. Windows calls some such irregular.
func IsLink(e fs.DirEntry) bool { return e.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// EntryOf returns what a build sees of an entry of dir, in the workspace at root.
func EntryOf(root, dir string, e fs.DirEntry) Entry {
	entry := Entry{Name: norm.NFC.String(e.Name()), Kind: File}
	if IsLink(e) {
		entry.Kind = linkKind(root, filepath.Join(dir, e.Name()))
	} else if e.IsDir() {
		entry.Kind = Folder
	}
	return entry
}

func linkKind(root, link string) EntryKind {
	target, err := os.Stat(link)
	if err != nil || !target.IsDir() {
		return File
	}
	// What lies above the workspace must not depend on the way that it was reached.
	if rest, inside := strings.CutPrefix(link, root+string(filepath.Separator)); inside {
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			link = filepath.Join(resolved, rest)
		}
	}
	for above := link; above != filepath.Dir(above); {
		above = filepath.Dir(above)
		if info, err := os.Stat(above); err == nil && os.SameFile(info, target) {
			return Loop
		}
	}
	return Folder
}

// ExpandHome puts the user's home folder in place of the ~ that starts a path. With no
// home folder, the path stays as it is.
func ExpandHome(name string) string {
	if len(name) > 1 && name[0] == '~' && os.IsPathSeparator(name[1]) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, name[2:])
		}
	}
	return name
}
