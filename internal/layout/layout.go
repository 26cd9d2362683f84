// Package layout is the shape of a workspace on disk: the names that have a meaning,
// which entries of a folder are sources, and the paths that start from its root.
package layout

import (
	"path"
	"slices"
	"strings"
)

// The names that the workspace gives a meaning to.
const (
	PackageFile = "ASSETS"
	// OtherPackageFile is for a folder that also has "assets", on a disk that ignores case.
	OtherPackageFile = "ASSETS.star"
	SettingsFile     = "abuild.toml"
	LocalSettings    = "abuild.local.toml"
	OutputFolder     = "abuild-out"
	// BuildLock is in the OutputFolder, and is held by whatever writes there or moves sources.
	BuildLock = ".lock"
)

// IsPackageFile reports whether a path is that of an ASSETS file.
func IsPackageFile(file string) bool {
	base := path.Base(file)
	return base == PackageFile || base == OtherPackageFile
}

// Entry is one name in a folder, in NFC.
type Entry struct {
	Name string
	Kind EntryKind
}

// EntryKind is what a name leads to, behind any symbolic links.
type EntryKind uint8

// The kinds of entry.
const (
	File   EntryKind = iota + 1 // or a link that leads nowhere, which fails when read
	Folder                      //
	Loop                        // a link to a folder that holds the link
)

// PackageFiles returns those of ASSETS and ASSETS.star that a sorted listing has.
func PackageFiles(entries []Entry) (names []string) {
	for _, name := range []string{PackageFile, OtherPackageFile} {
		if i, ok := Search(entries, name); ok && entries[i].Kind == File {
			names = append(names, name)
		}
	}
	return names
}

// IsOtherWorkspace reports whether a folder with this sorted listing is a workspace inside
// this one. Patterns pass over those.
func IsOtherWorkspace(folder string, entries []Entry) bool {
	_, found := Search(entries, SettingsFile)
	return found && folder != ""
}

// Search finds a name in a sorted listing.
func Search(entries []Entry, name string) (int, bool) {
	return slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}

// Hidden reports whether globs and patterns pass over the entry.
func (e Entry) Hidden() bool {
	switch e.Name {
	case OutputFolder, SettingsFile, LocalSettings:
		return true
	case PackageFile, OtherPackageFile:
		return e.Kind == File
	}
	return e.Name[0] == '.' || e.Kind == File && strings.HasSuffix(e.Name, ".meta")
}
