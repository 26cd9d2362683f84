package program

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// importing returns a program that imports one DLL at once and another when first used.
func importing(now, later string) []byte {
	const start, size = 0x200, 0x200
	file := append(make([]byte, 0x3c), 0x80, 0, 0, 0)
	copy(file, "MZ")
	file = append(append(file, make([]byte, 0x80-len(file))...), "PE\x00\x00"...)
	optional := pe.OptionalHeader64{Magic: 0x20b, NumberOfRvaAndSizes: 16}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress = 0x1000
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress = 0x1040
	for _, header := range []any{
		pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1, SizeOfOptionalHeader: uint16(binary.Size(optional))},
		optional, pe.SectionHeader32{VirtualAddress: 0x1000, VirtualSize: size, SizeOfRawData: size, PointerToRawData: start},
	} {
		file, _ = binary.Append(file, binary.LittleEndian, header)
	}
	file = append(file, make([]byte, start+size-len(file))...)
	binary.LittleEndian.PutUint32(file[start+12:], 0x1100)
	binary.LittleEndian.PutUint32(file[start+0x40+4:], 0x1180)
	copy(file[start+0x100:], now)
	copy(file[start+0x180:], later)
	return file
}

// layOut makes programs in a new folder, and returns the way from a name there to its path.
func layOut(t *testing.T, files map[string]string) func(string) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	at := func(name string) string { return filepath.Join(root, name) }
	for name, content := range files {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(at(name)), 0o755)
		}
		if err == nil {
			err = os.WriteFile(at(name), []byte(strings.ReplaceAll(content, "ROOT", root)), 0o755)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestWindowsLibraries(t *testing.T) {
	at := layOut(t, map[string]string{
		"app/app.exe":                        string(importing("beside.dll", "shared.dll")),
		"app/beside.dll":                     string(importing("system.dll", "far.dll")),
		"app/app.shared/app.shared.manifest": "", "app/app.shared/shared.dll": "",
		"app/a/shared.dll": "", "os/System32/system.dll": "", "path/system.dll": "", "path/beside.dll": "", "path/far.dll": "",
	})
	t.Setenv("SystemRoot", at("os"))
	t.Setenv("PATH", at("path"))
	want := []string{at("app/beside.dll"), at("app/app.shared/shared.dll"), at("path/far.dll")}
	if got := windowsLibraries(at("app/app.exe")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWindowsShims(t *testing.T) {
	at := layOut(t, map[string]string{
		"scoop/a.shim": "path = \"ROOT/apps/a.exe\"\r\n", "scoop/b.shim": "path = ROOT/apps/a.exe\r\nargs = -x\r\n", "apps/a.exe": "",
		"pyenv-win/version": "3.12\r\n", "pyenv-win/versions/3.12.1/python.exe": "", "pyenv-win/versions/3.9.1/python.exe": "",
	})
	t.Setenv("PYENV_VERSION", "")
	t.Chdir(at("apps"))
	for shim, want := range map[string]string{
		"scoop/a.exe": at("apps/a.exe"), "scoop/b.exe": "", "pyenv-win/shims/python.bat": at("pyenv-win/versions/3.12.1/python.exe"),
	} {
		if got, isShim := windowsShim(at(shim)); isShim != (want != "") || filepath.FromSlash(got) != want {
			t.Errorf("%s stands for %q, %v; want %q", shim, got, isShim, want)
		}
	}
}

func FuzzImports(f *testing.F) {
	f.Add(importing("a.dll", "b.dll"))
	f.Add(importing(`..\a.dll`, ""))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, name := range peImports(bytes.NewReader(file)) {
			if name == "" || strings.ContainsAny(name, `/\`) {
				t.Errorf("got %q", name)
			}
		}
	})
}
