package atomicfile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const asideSuffix = ".replaced"

// replace renames a file over another. Windows refuses that while a game has the old
// one mapped, but lets it be moved aside. If it cannot be removed yet, the next
// replacement in that folder that has to move a file aside tries again.
func replace(from, to string) error {
	err := os.Rename(from, to)
	if info, statErr := os.Lstat(to); err == nil || statErr != nil || !info.Mode().IsRegular() {
		return err
	}
	dir := filepath.Dir(to)
	aside := filepath.Join(dir, fmt.Sprintf(".abuild-%016x%s", rand.Uint64(), asideSuffix))
	if os.Rename(to, aside) != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, os.Rename(aside, to))
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".abuild-") && strings.HasSuffix(e.Name(), asideSuffix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return nil
}
