package program

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// windowsLibraries lists the DLLs that a Windows program links, but for the system's. They
// are beside it, in a private assembly as Blender's are, or on the user's PATH.
func windowsLibraries(program string) []string {
	own := realDir(program)
	if isSystem(own) {
		return nil
	}
	folders := []string{own}
	entries, _ := os.ReadDir(own) // Unreadable is none.
	for _, e := range entries {
		if assembly := filepath.Join(own, e.Name()); e.IsDir() && isFile(filepath.Join(assembly, e.Name()+".manifest")) {
			folders = append(folders, assembly)
		}
	}
	folders = slices.Concat(folders, []string{SystemFolder()}, filepath.SplitList(os.Getenv("PATH")))
	return closure(program, func(path string) (found []string) {
		f, err := os.Open(path)
		if err != nil {
			return nil
		}
		defer f.Close()
		for _, dll := range peImports(f) {
			i := slices.IndexFunc(folders, func(dir string) bool { return filepath.IsAbs(dir) && isFile(filepath.Join(dir, dll)) })
			// The loader answers for these itself, whatever files bear their names.
			if i >= 0 && !isSystem(folders[i]) && !strings.HasPrefix(strings.ToLower(dll), "api-ms-") {
				found = append(found, filepath.Join(folders[i], dll))
			}
		}
		return found
	})
}

const maxImports = 1 << 12

// peImports returns the names of the DLLs that a file imports, at once or when first used.
// debug/pe leaves out the latter, and those that are used by ordinal alone. What is
// damaged is the loader's to report.
func peImports(r io.ReaderAt) (names []string) {
	f, err := pe.NewFile(r)
	if err != nil {
		return nil
	}
	var tables [16]pe.DataDirectory
	switch h := f.OptionalHeader.(type) {
	case *pe.OptionalHeader32:
		tables = h.DataDirectory
	case *pe.OptionalHeader64:
		tables = h.DataDirectory
	}
	read := func(address uint32, size int) []byte {
		data := make([]byte, size)
		for _, s := range f.Sections {
			if address >= s.VirtualAddress && address-s.VirtualAddress < s.Size {
				_, _ = s.ReadAt(data, int64(address-s.VirtualAddress)) // Past its end are zeros.
				break
			}
		}
		return data
	}
	for _, table := range []struct{ index, size, nameAt uint32 }{
		{pe.IMAGE_DIRECTORY_ENTRY_IMPORT, 20, 12},
		{pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, 32, 4},
	} {
		for i, start := uint32(0), tables[table.index].VirtualAddress; start != 0 && i < maxImports; i++ {
			address := binary.LittleEndian.Uint32(read(start+i*table.size+table.nameAt, 4))
			name, _, _ := bytes.Cut(read(address, 256), []byte{0})
			if address == 0 || len(name) == 0 {
				break
			}
			if !bytes.ContainsAny(name, `/\`) && !slices.ContainsFunc(names, func(have string) bool { return strings.EqualFold(have, string(name)) }) {
				names = append(names, string(name))
			}
		}
	}
	return names
}
