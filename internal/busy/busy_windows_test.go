package busy

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// os.Open does not share deletion, and so stands for a scanner.
func TestRetryOutlastsAScanner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must(t, os.WriteFile(path, nil, 0o666))
	scanner, err := os.Open(path)
	must(t, err)
	if !Held(path) {
		t.Error("it is not held")
	}
	tries := 0
	must(t, Retry(func() error {
		if tries++; tries == 2 {
			must(t, scanner.Close())
		}
		return os.Remove(path)
	}))
	if tries != 2 || Held(path) {
		t.Errorf("it took %d tries", tries)
	}
	if err := Retry(func() error { tries++; return os.Remove(path) }); !os.IsNotExist(err) || tries != 3 {
		t.Errorf("a missing file gave %v after %d tries", err, tries-2)
	}
}

func TestAnEditorCanSaveAFileThatIsBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.blend")
	must(t, os.WriteFile(path, []byte("old"), 0o666))
	f, err := Open(path)
	must(t, err)
	defer f.Close()
	must(t, os.Rename(path, path+"1"))
	must(t, os.WriteFile(path, []byte("new"), 0o666))
	if text, err := io.ReadAll(f); string(text) != "old" {
		t.Errorf("read %q, %v", text, err)
	}
}
