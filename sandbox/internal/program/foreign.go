package program

import (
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
