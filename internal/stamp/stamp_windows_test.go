package stamp

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"
)

func TestAFileThatAnEditorHasToItselfKeepsItsStamp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sky.psd")
	must(t, os.WriteFile(path, []byte("layers"), 0o666))
	before := Of(path)
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
	must(t, err)
	defer func() { must(t, windows.CloseHandle(handle)) }()
	if now := Of(path); now != before || now.Size != 6 {
		t.Errorf("%+v became %+v", before, now)
	}
}

func TestTheHashOfNamesSeesACaseOnlyRename(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "a"), nil, 0o666))
	before := hashOfNames(folder)
	must(t, renameInTwoSteps(filepath.Join(folder, "a"), filepath.Join(folder, "A")))
	if after := hashOfNames(folder); after == before || after < 0 {
		t.Errorf("%d became %d", before, after)
	}
}
