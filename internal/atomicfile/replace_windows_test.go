package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/abuild/abuild/internal/busy"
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

// os.Open shares no deletion, as fopen does not.
func TestAFileThatCannotBeMovedIsLeftWhole(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "game.pak")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	game, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer game.Close()
	if err := WriteBytes(path, []byte("new")); !busy.Is(err) || strings.Contains(err.Error(), ".abuild-") {
		t.Errorf("the error is %v", err)
	}
	now, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(dir); string(now) != "old" || len(left) != 1 {
		t.Errorf("the path has %q, and the folder %v", now, left)
	}
}
