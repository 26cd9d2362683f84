package memo

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/digest"
)

func TestAForkComputesWhatItsFilesReach(t *testing.T) {
	s := newSheet(t.TempDir(), map[string]string{"top": "sum left right", "left": "sum a.txt b.txt", "right": "try c.txt"})
	write := func(name, text string) string {
		path := filepath.Join(s.dir, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write("a.txt", "1")
	write("b.txt", "2")
	write("c.txt", "fail")
	if got, _ := s.build("top"); got != "10" {
		t.Fatalf("the build gave %s", got)
	}
	r := OpenResident(s.file(), digest.Digest{})
	defer r.Close()
	check := func(moved, fresh []string, reaches, want string, computed ...string) {
		t.Helper()
		s.computed = nil
		g, reached := r.Fork(t.Context(), Options{Root: s.dir, Compute: s.compute, Cheap: func(byte) bool { return false }}, moved, fresh)
		n, err := g.Task().Get(Key("vtop"))
		if slices.Sort(s.computed); err != nil || string(n.Value()) != want || !slices.Equal(s.computed, computed) {
			t.Errorf("got %s and %v by computing %q", n.Value(), err, s.computed)
		}
		for _, name := range []string{"left", "right"} {
			if slices.Contains(reached, Key("v"+name).ID()) != (name == reaches) {
				t.Errorf("it should reach %s alone, and is wrong about %s", reaches, name)
			}
		}
	}
	a := write("a.txt", "100")
	write("b.txt", "2000") // No fork is told of it.
	check([]string{a}, []string{a}, "left", "109", "a.txt", "left", "top")
	c := write("c.txt", "30") // It mends a node that failed.
	check([]string{a, c}, []string{c}, "right", "132", "a.txt", "c.txt", "left", "right", "top")
	check(nil, nil, "", "10")
}
