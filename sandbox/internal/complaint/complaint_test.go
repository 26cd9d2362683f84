package complaint

import (
	"slices"
	"testing"
)

var wordings = []struct {
	line string
	kind Kind
	name string
}{
	{"sh: 1: sort: not found", Missing, "sort"},
	{"bash: line 1: sort: command not found", Missing, "sort"},
	{"/usr/bin/env: ‘node’: No such file or directory", Missing, "node"},
	{`cat: ''$'\346\243\256''.png': No such file or directory`, Missing, "森.png"},
	{"python3: can't open file '/abuild/work/a.py': [Errno 2] No such file or directory", Missing, "/abuild/work/a.py"},
	{"open a b/c: no such file or directory", Missing, "a b/c"},
	{`exec: "sort": executable file not found in $PATH`, Missing, "sort"},
	{"gcc: fatal error: cannot execute 'as': execvp: No such file or directory", Missing, "as"},
	{"a.c:1:10: fatal error: b.h: No such file or directory", Missing, "b.h"},
	{"sh: 1: /usr/bin/cat: Permission denied", Denied, "/usr/bin/cat"},
	{"sh: 1: cannot create a b: Permission denied", Unwritable, "./a b"},
	{"OSError: [Errno 30] Read-only file system: 'a'", Unwritable, "a"},
	{"ModuleNotFoundError: No module named 'a.b'", Module, "a.b"},
	{"x: error while loading shared libraries: liby.so.1: cannot open shared object file: No such file", Library, "liby.so.1"},
	{"curl: (6) Could not resolve host: example.com", Network, ""},
	{"curl: (7) Failed to connect to 127.0.0.1 port 80 after 0 ms: Couldn't connect to server", Network, ""},
	{"socket.gaierror: [Errno -3] Temporary failure in name resolution", Network, ""},
}

func TestWordings(t *testing.T) {
	for _, w := range wordings {
		got := Parse("all is well\n" + w.line + "\n")
		if len(got) != 1 || got[0].Kind != w.kind || w.name != "" && !slices.Contains(got[0].Names, w.name) {
			t.Errorf("%s: got %+v", w.line, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, w := range wordings {
		f.Add(w.line)
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, c := range Parse(output) {
			if slices.Contains(c.Names, "") || slices.Contains(c.Words, "") {
				t.Errorf("an empty name in %+v", c)
			}
		}
	})
}
