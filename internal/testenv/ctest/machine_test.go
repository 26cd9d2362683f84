package ctest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMachinesAreWhatTheySay(t *testing.T) {
	Each(t, func(t *testing.T, m *Machine) {
		program := m.Build(t, "testdata/echo.c")
		p := program.Start(t, "épée")
		if got, want := p.Line(), fmt.Sprint("épée ", m.Endian(), " ", m.PointerSize); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		p.Send("one\ntwo\nthree")
		p.Expect("^two$")
		if rest := p.Wait(); rest != "three\n" {
			t.Errorf("the rest is %q", rest)
		}

		faults := map[string]string{"leak": "failing allocation 1 leaks"}
		if m == TSan {
			faults["race"] = "ThreadSanitizer: data race"
		} else if m == Native && m.flags != nil {
			faults["overflow"] = "AddressSanitizer: stack-buffer-overflow"
		}
		for word, want := range faults {
			if out, err := program.Command(t, word).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
				t.Errorf("%s gives %v and %s", word, err, out)
			}
		}
	})
}

func TestAnEditedHeaderIsCompiledAgain(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	source := write("main.c", "#include <stdio.h>\n#include \"outer.h\"\nint main(void) { return printf(WORD) < 0; }\n")
	write("outer.h", "#include <inner.h>\n")
	for _, word := range []string{"old", "new"} {
		write("inner.h", fmt.Sprintf("#define WORD %q\n", word))
		if got := Native.Build(t, source, "-I"+dir).Run(t); got != word {
			t.Errorf("got %q, want %q", got, word)
		}
	}
}
