// Package packing is all that the engine knows of paks: a [Packer] lays out the entries
// that it is given, and reads the index of a [Base].
package packing

import (
	"context"
	"io"

	"github.com/abuild/abuild/internal/digest"
)

// Packer is the format of paks. Its errors have no place.
type Packer interface {
	// Prepare checks the options of ctx.actions.pack and the platform, as JSON, and returns
	// those for Lay. If entries are to be compressed, it also names the cooker that
	// does it and its options: an empty output from that keeps the entry as it is.
	Prepare(options, platform []byte) (prepared []byte, cooker string, cookerOptions []byte, err error)
	// ReadBase reads the index of a pak or a patch.
	ReadBase(name string, pak *io.SectionReader) (Base, error)
	Lay(prepared []byte, entries []Entry, bases []Base) (*Layout, error)
	// GUID returns, as 32 hex digits, that of a name which has none pinned.
	GUID(name string) string
	// Stripper names the cooker that takes paths out of an entry of this type, or is
	// empty if there are none. The cooker has no options.
	Stripper(kind string) string
	// GPUSize returns the GPU memory that an entry takes, given its first bytes before
	// compression. Given none, it returns an upper bound.
	GPUSize(e *Entry, head []byte) int64
	// IsBuiltIn tells the types that any workspace can have from a studio's own.
	IsBuiltIn(kind string) bool
}

// Base is a pak whose assets another leaves out.
type Base interface {
	Has(name string) bool
	// Holds reports whether it has the same bytes, type and references under the name
	// of an entry that is not compressed. It may read more of the pak than its index.
	Holds(ctx context.Context, e *Entry) (bool, error)
	// Bases returns what it calls its own bases, and Calls what it would call one of
	// this name: that very name, unless it has none in it.
	Bases() []string
	Calls(name string) string
	IsPatch() bool
	// Apply returns the pak as it reads with a patch, or nil if that is for another.
	Apply(patch Base) (Base, error)
	// Platform returns the name of the platform that it was built for.
	Platform() string
}

// Entry is one asset of a pak.
type Entry struct {
	Name string
	// Part is what follows the # that Name ends with, if the asset is a part.
	Part string
	// GUID is that of the whole, if a .meta file pins it.
	GUID       string
	Type       string
	Size       int64
	Stored     Content
	Compressed bool
	References []Reference
}

// Content is an entry's bytes, by name.
type Content struct {
	Digest digest.Digest
	Size   int64
}

// Reference is one slot of an entry.
type Reference struct{ Name, Mode string }

// Layout is a file of Size bytes that starts with Head, has the entries listed in
// Stored at their Offsets, and is zero elsewhere.
type Layout struct {
	Head    []byte
	Offsets []int64 // by entry
	Stored  []int   // ascending by offset
	Size    int64
}

// Cooked is assets of one pak, neither compressed nor packed.
type Cooked struct {
	Pak      string // its path from the workspace's root
	Prepared []byte // by the Packer
	Entries  []Entry
	// Files has each entry's bytes, for as long as neither the user nor the cache changes it.
	Files []string
	// Failed names the assets that the pak needs, and that could not be made.
	Failed []string
}
