package reload

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsPrivateOnlyOnceItIsMadeSo(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "reload.txt"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if isPrivate(f.Name(), nil) {
		t.Error("a file with its folder's access is taken as private")
	}
	if err := makePrivate(f); err != nil || !isPrivate(f.Name(), nil) {
		t.Errorf("it is not private: %v", err)
	}
}
