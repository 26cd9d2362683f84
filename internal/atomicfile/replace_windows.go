package atomicfile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/busy"
)

const asideSuffix = ".replaced"

// replace renames a file over another. Windows refuses that while any program has the
// old one open, but lets it be moved aside if that program shares deletion, as the
// runtime does. If it cannot be removed yet, the next replacement from that folder that
// has to move a file aside tries again.
func replace(from, to string) error {
	dir := filepath.Dir(from)
	aside := ""
	err := busy.Retry(func() error {
		err := os.Rename(from, to)
		if info, statErr := os.Lstat(to); err == nil || aside != "" || statErr != nil || !info.Mode().IsRegular() || busy.Held(from) {
			return err
		}
		name := filepath.Join(dir, fmt.Sprintf(".abuild-%016x%s", rand.Uint64(), asideSuffix))
		if err := os.Rename(to, name); err != nil {
			return err
		}
		aside = name
		return os.Rename(from, to)
	})
	if aside == "" {
		return err
	} else if err != nil {
		return errors.Join(err, busy.Rename(aside, to))
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".abuild-") && strings.HasSuffix(e.Name(), asideSuffix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return nil
}
