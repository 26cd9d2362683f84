package cache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnOpenBlobCanBeInstalledAgain(t *testing.T) {
	dir := t.TempDir()
	blob, twin := filepath.Join(dir, "blob"), filepath.Join(dir, "twin")
	must(t, os.WriteFile(blob, []byte("same"), 0o666))
	must(t, os.WriteFile(twin, []byte("same"), 0o666))
	reader, err := os.Open(blob)
	must(t, err)
	defer reader.Close()
	must(t, rename(twin, blob))
	if _, err := os.Lstat(twin); err == nil {
		t.Error("the second copy is left behind")
	}
}
