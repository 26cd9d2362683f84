package program

import (
	"debug/macho"
	"debug/pe"
	"path/filepath"
	"slices"
	"strings"
)

// peImports lists the DLLs that a Windows program would find beside itself.
// Those of the system are left out.
func peImports(path string) []string {
	f, err := pe.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	symbols, _ := f.ImportedSymbols() // A damaged table is the loader's to report.
	var dlls []string
	for _, symbol := range symbols {
		if _, dll, ok := strings.Cut(symbol, ":"); ok {
			dlls = append(dlls, filepath.Join(filepath.Dir(path), dll))
		}
	}
	return slices.Compact(dlls)
}

// machoLibraries lists the libraries of a macOS program that are files. Those
// of the system are not.
func machoLibraries(program string) []string {
	var rpaths []string
	return closure(program, func(path string) []string {
		var f *macho.File
		if fat, err := macho.OpenFat(path); err == nil {
			defer fat.Close()
			f = fat.Arches[0].File
		} else if f, err = macho.Open(path); err == nil {
			defer f.Close()
		} else {
			return nil
		}
		expand := strings.NewReplacer("@executable_path", realDir(program), "@loader_path", realDir(path)).Replace
		for _, load := range f.Loads {
			if rpath, ok := load.(*macho.Rpath); ok {
				rpaths = append(rpaths, expand(rpath.Path))
			}
		}
		names, _ := f.ImportedLibraries() // It cannot fail.
		for i, name := range names {
			names[i] = filepath.Clean(expand(name))
			if rest, ok := strings.CutPrefix(name, "@rpath/"); ok {
				if j := slices.IndexFunc(rpaths, func(dir string) bool { return isFile(filepath.Join(dir, rest)) }); j >= 0 {
					names[i] = filepath.Join(rpaths[j], rest)
				}
			}
		}
		return names
	})
}
