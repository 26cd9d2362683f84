// Package cookerid tells whether two abuild programs have the same cookers, without
// running either: one may be for another system or CPU, and stripped of its symbols.
//
// A cooker identity is the Go version and the embedded sources. The compiler lists an
// embed.FS as a slice header and then, for each file, its name, its content and a hash
// of that. Pointers differ between programs, and some are only filled in by the loader,
// so the list is found by its shape and compared by its lengths and hashes.
package cookerid

import (
	"bytes"
	"debug/buildinfo"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/abuild/abuild/internal/digest"
)

// Program is what can be read from a program's file.
type Program struct {
	// OS is the system that it is for, as GOOS names it.
	OS        string
	goVersion string
	module    string
	sources   digest.Digest
}

// Read describes a program. Its error can follow the file's name.
func Read(program []byte) (Program, error) {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return Program{}, errors.New("is not an abuild program")
	}
	p := Program{goVersion: info.GoVersion, module: info.Main.Path, sources: digestOf(longestList(program))}
	for _, s := range info.Settings {
		if s.Key == "GOOS" {
			p.OS = s.Value
		}
	}
	return p, nil
}

// Match fails, in words that can follow p's name, unless p has the cookers of own.
func (p Program) Match(own Program) error {
	switch {
	case p.module != own.module:
		return errors.New("is not an abuild program")
	case p.goVersion != own.goVersion:
		return fmt.Errorf("has another cooker identity: it was built with %s, and this abuild with %s", p.goVersion, own.goVersion)
	case p.sources != own.sources:
		return errors.New("has another cooker identity: it was built from other source than this abuild")
	}
	return nil
}

// The layout for 64-bit, little-endian CPUs.
const (
	word      = 8
	entrySize = 6 * word
	nameSize  = 1 * word
	dataSize  = 3 * word
	hashAt    = 4 * word

	maxName = 4096
)

// longestList returns the entries of the largest embed.FS, which is that of the sources.
func longestList(program []byte) (list []byte) {
	for at := 0; at+2*word <= len(program); at += word {
		count, rest := binary.LittleEndian.Uint64(program[at:]), program[at+2*word:]
		if count > uint64(len(list)/entrySize) && count <= uint64(len(rest)/entrySize) &&
			count == binary.LittleEndian.Uint64(program[at+word:]) && isList(rest[:count*entrySize]) {
			list = rest[:count*entrySize]
		}
	}
	return list
}

func isList(entries []byte) bool {
	var files, folders bool
	for ; len(entries) > 0; entries = entries[entrySize:] {
		name, data := binary.LittleEndian.Uint64(entries[nameSize:]), binary.LittleEndian.Uint64(entries[dataSize:])
		// Half of a hash is as good as never as small as a length or an address.
		hashed := binary.LittleEndian.Uint64(entries[hashAt:])>>48 != 0 || binary.LittleEndian.Uint64(entries[hashAt+word:])>>48 != 0
		folder := [4 * word]byte(entries[2*word:]) == [4 * word]byte{}
		if name == 0 || name > maxName || data >= 1<<31 || !hashed && !folder {
			return false
		}
		files, folders = files || hashed, folders || folder
	}
	return files && folders
}

func digestOf(entries []byte) digest.Digest {
	var kept []byte
	for ; len(entries) > 0; entries = entries[entrySize:] {
		kept = append(append(kept, entries[nameSize:nameSize+word]...), entries[dataSize:entrySize]...)
	}
	return digest.Of(kept)
}
