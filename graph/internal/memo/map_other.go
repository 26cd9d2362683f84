//go:build !unix

package memo

import (
	"io"
	"os"
)

// mapFile returns the file's bytes, or nil. It reads them, since Windows cannot
// rename over a mapped file.
func mapFile(f *os.File) []byte {
	info, err := f.Stat()
	if err != nil {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil
	}
	return data
}

func unmapFile([]byte) {}
