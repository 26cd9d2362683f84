package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// The old file is opened as the runtime opens a pak.
func TestAFileThatAGameHasOpenIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.pak")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	wide, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		t.Fatal(err)
	}
	const shared = syscall.FILE_SHARE_READ | syscall.FILE_SHARE_WRITE | syscall.FILE_SHARE_DELETE
	handle, err := syscall.CreateFile(wide, syscall.GENERIC_READ, shared, nil, syscall.OPEN_EXISTING, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	old := os.NewFile(uintptr(handle), path)
	defer old.Close()
	if err := WriteBytes(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	kept := make([]byte, 3)
	_, err = old.Read(kept)
	if now, _ := os.ReadFile(path); string(now) != "new" || string(kept) != "old" {
		t.Errorf("the path has %q and the game reads %q (%v)", now, kept, err)
	}
}
