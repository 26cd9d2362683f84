package pak

import (
	"encoding/hex"
	"fmt"

	"github.com/zeebo/xxh3"
)

// ID is the number by which a game asks for an asset.
type ID uint64

// IDOf returns the ID of a name: its 64-bit FNV-1a, which a game can compute at
// compile time.
func IDOf(name string) ID {
	id := ID(0xcbf29ce484222325)
	for i := range len(name) {
		id = (id ^ ID(name[i])) * 0x100000001b3
	}
	return id
}

// String gives 16 hex digits.
func (id ID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// GUID identifies an asset, and once pinned in a .meta file outlasts its name.
type GUID [16]byte

// GUIDOf returns the GUID of an asset that has none pinned.
func GUIDOf(name string) GUID { return xxh3.HashString128(name).Bytes() }

// Part returns the GUID of a part of the file that has g. The part's name is
// what follows the "#", such as "mesh/Trunk".
func (g GUID) Part(name string) GUID { return GUIDOf(string(g[:]) + "#" + name) }

// String gives 32 hex digits, as Unity writes them.
func (g GUID) String() string { return hex.EncodeToString(g[:]) }

// ParseGUID reads 32 hex digits of either case.
func ParseGUID(text string) (GUID, error) {
	b, err := hex.DecodeString(text)
	if err != nil || len(b) != len(GUID{}) {
		return GUID{}, fmt.Errorf("%q is not a GUID, which is 32 hex digits", text)
	}
	return GUID(b), nil
}
