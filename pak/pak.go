// Package pak writes, reads, patches and signs the archives that a game loads.
// It knows nothing of what entries contain. docs/pak-format.md gives the bytes.
//
//   - [IDOf], [GUIDOf] and [GUID.Part] give an asset's identity.
//   - [Lay] plans a pak from its entries' sizes and checksums, for a caller
//     that copies the bytes itself. [Write] writes one from memory.
//   - [Open] and [NewReader] give a [Reader], which lists, finds, extracts and
//     verifies entries.
//   - [Diff] compares two paks, [WritePatch] writes what turns one into the
//     other, and [Reader.Apply] reads a pak with its patches.
//   - [Sign] signs a pak or a patch.
package pak

import (
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Version is the version of the format that this package writes and reads.
const Version = 1

// Options are the settings of a whole pak.
type Options struct {
	Platform   string
	BigEndian  bool
	Alignment  int // of every entry: a power of two up to 1 MiB; 0 means 16
	PageSize   int // that large uncompressed entries start on; 0 means none
	StripNames bool
	Bases      []string // file names of the paks whose assets this one leaves out
}

func (o Options) check() error {
	if o.Alignment != 0 && !validAlignment(int64(o.Alignment)) {
		return diag.Errorf("", "a pak cannot have an alignment of %d", o.Alignment).
			WithFix("use a power of two up to %d (1 MiB)", maxAlignment)
	}
	if o.PageSize != 0 && !validAlignment(int64(o.PageSize)) {
		return diag.Errorf("", "a pak cannot have a page size of %d", o.PageSize).
			WithFix("use a power of two up to %d (1 MiB), or 0 for none", maxAlignment)
	}
	for _, label := range append([]string{o.Platform}, o.Bases...) {
		if !validText(label) {
			return diag.Errorf("", "%q cannot name a platform or base: it must be UTF-8 with no zero byte", label)
		}
	}
	return nil
}

// Entry describes one asset in a pak.
type Entry struct {
	Name        string // empty in a pak whose names are stripped
	ID          ID     // ignored when writing
	GUID        GUID
	Type        string
	Offset      int64 // of the stored bytes in the file; ignored when writing
	Size        int64 // after decompression
	StoredSize  int64
	Compression Compression
	Checksum    [16]byte    // XXH3-128 of the stored bytes, most significant byte first
	References  []Reference // slot i of the payload means References[i]
}

// String is the entry's name, or its ID if it has none.
func (e Entry) String() string { return nameOrID(e.Name, e.ID) }

// Reference is one slot of an entry's reference table.
type Reference struct {
	Name string // empty in a pak whose names are stripped
	ID   ID     // ignored when writing, unless Name is empty
	Mode Mode
}

// String is the name of the asset referred to, or its ID if it has none.
func (r Reference) String() string { return nameOrID(r.Name, r.ID) }

func (r Reference) id() ID {
	if r.Name == "" {
		return r.ID
	}
	return IDOf(r.Name)
}

func nameOrID(name string, id ID) string {
	if name == "" {
		return id.String()
	}
	return name
}

// Compression is how an entry is stored.
type Compression uint8

// The kinds of compression.
const (
	None Compression = iota
	LZ4
	Zstd
)

var compressionNames = []string{"none", "lz4", "zstd"}

func (c Compression) String() string { return enumName(compressionNames, uint8(c)) }

// ParseCompression is the inverse of [Compression.String].
func ParseCompression(name string) (Compression, error) {
	n, err := parseEnum(compressionNames, "compression", name)
	return Compression(n), err
}

// Mode says when the asset that a reference names is loaded.
type Mode uint8

// The modes of a reference.
const (
	Eager    Mode = iota // packed, and loaded with its owner
	Lazy                 // packed, and loaded on demand
	External             // left to another pak
)

var modeNames = []string{"eager", "lazy", "external"}

func (m Mode) String() string { return enumName(modeNames, uint8(m)) }

// ParseMode is the inverse of [Mode.String].
func ParseMode(name string) (Mode, error) {
	n, err := parseEnum(modeNames, "mode of reference", name)
	return Mode(n), err
}

func enumName(names []string, n uint8) string {
	if int(n) < len(names) {
		return names[n]
	}
	return fmt.Sprint(n)
}

func parseEnum(names []string, what, name string) (uint8, error) {
	if i := slices.Index(names, name); i >= 0 {
		return uint8(i), nil
	}
	return 0, diag.Errorf("", "%q is not a %s", name, what).WithFix("use one of: %s", strings.Join(names, ", "))
}
