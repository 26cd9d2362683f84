package memo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/stamp"
)

// sheet is a spreadsheet whose cells are ambient nodes that hold formulas: a number,
// "fail", "sum A B...", "parity A", "if A B C", or "try A".
type sheet struct {
	dir      string
	cells    map[string]string
	mu       sync.Mutex
	computed []string
}

var errCell = errors.New("the cell fails")

func newSheet(dir string, cells map[string]string) *sheet { return &sheet{dir: dir, cells: cells} }

// formula evaluates a cell, getting others through the two functions.
func formula(text string, one func(string) (int, error), all func([]string) ([]int, error)) (int, error) {
	switch words := strings.Fields(text); words[0] {
	case "fail":
		return 0, errCell
	case "sum":
		values, err := all(words[1:])
		total := 0
		for _, v := range values {
			total += v
		}
		return total, err
	case "parity":
		v, err := one(words[1])
		return v % 2, err
	case "try":
		if v, err := one(words[1]); err == nil {
			return v, nil
		}
		return 7, nil
	case "if":
		v, err := one(words[1])
		if err != nil {
			return 0, err
		}
		return one(words[2+v%2])
	}
	return strconv.Atoi(text)
}

func (s *sheet) compute(t *Task, key Key) ([]byte, error) {
	name := string(key[1:])
	switch key[0] {
	case 'a':
		return []byte(s.cells[name]), nil
	case 'f':
		st := stamp.Of(filepath.Join(s.dir, name))
		st.Settle()
		t.Watch(name, st)
		data, _ := os.ReadFile(filepath.Join(s.dir, name))
		return data, nil
	}
	s.mu.Lock()
	s.computed = append(s.computed, name)
	s.mu.Unlock()
	source := Key("a" + name)
	if strings.HasSuffix(name, ".txt") {
		source = Key("f" + name)
	}
	text, _ := t.Get(source)
	v, err := formula(string(text.Value()), func(name string) (int, error) {
		n, err := t.Get(Key("v" + name))
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(string(n.Value()))
	}, func(names []string) (values []int, err error) {
		var nodes []*Node
		for _, name := range names {
			nodes = append(nodes, t.graph.Node(Key("v"+name)))
		}
		if errs := t.NeedAll(nodes); errs != nil {
			return nil, errors.Join(errs...)
		}
		for _, n := range nodes {
			v, _ := strconv.Atoi(string(n.Value()))
			values = append(values, v)
		}
		return values, nil
	})
	return []byte(strconv.Itoa(v)), err
}

func (s *sheet) file() string { return filepath.Join(s.dir, "graph") }

// build evaluates a cell as one build would, and notes which cells it computed.
func (s *sheet) build(name string) (string, error) {
	s.computed = nil
	g := Open(context.Background(), Options{
		File: s.file(), Root: s.dir, Compute: s.compute,
		Ambient: func(kind byte) bool { return kind == 'a' }, Cheap: func(byte) bool { return false },
	})
	defer g.Close()
	if summary := g.Summary(Key("v" + name)); summary != nil {
		return string(summary), nil
	}
	root, err := g.Begin().Get(Key("v" + name))
	var summary []byte
	if err == nil {
		summary = root.Value()
	}
	if err := g.End().Save(func() (*os.File, error) { return os.CreateTemp(s.dir, "") }, root, summary); err != nil {
		panic(err)
	}
	slices.Sort(s.computed)
	return string(summary), err
}

// direct evaluates a cell with no graph, and adds those that it needs to used.
func (s *sheet) direct(name string, used map[string]bool) (int, error) {
	used[name] = true
	return formula(s.cells[name], func(name string) (int, error) { return s.direct(name, used) }, func(names []string) (values []int, err error) {
		for _, name := range names {
			v, one := s.direct(name, used)
			values, err = append(values, v), errors.Join(err, one)
		}
		return values, err
	})
}

func (s *sheet) expect(t *testing.T, name, want string, computed ...string) {
	t.Helper()
	if got, err := s.build(name); got != want || err != nil || !slices.Equal(s.computed, computed) {
		t.Fatalf("%s = %q, %v, computing %v; want %q, computing %v", name, got, err, s.computed, want, computed)
	}
}

func TestAnEqualValueStopsTheChange(t *testing.T) {
	s := newSheet(t.TempDir(), map[string]string{"top": "sum odd other", "odd": "parity n", "n": "3", "other": "10"})
	s.expect(t, "top", "11", "n", "odd", "other", "top")
	s.expect(t, "top", "11")
	s.cells["n"] = "5"
	s.expect(t, "top", "11", "n", "odd")
	s.cells["n"] = "6"
	s.expect(t, "top", "10", "n", "odd", "top")
}

func TestAChangeIsRememberedWhileAnotherRootIsBuilt(t *testing.T) {
	s := newSheet(t.TempDir(), map[string]string{"x": "sum n", "y": "sum n n", "n": "1"})
	s.expect(t, "x", "1", "n", "x")
	s.expect(t, "y", "2", "y")
	s.cells["n"] = "2"
	s.expect(t, "y", "4", "n", "y")
	s.expect(t, "x", "2", "x")
}

func TestAFailureKeepsTheNodesBelowIt(t *testing.T) {
	s := newSheet(t.TempDir(), map[string]string{"top": "sum x y", "x": "1", "y": "2"})
	s.expect(t, "top", "3", "top", "x", "y")
	s.cells["top"] = "fail"
	if _, err := s.build("top"); !errors.Is(err, errCell) {
		t.Fatal(err)
	}
	s.cells["top"] = "sum x y"
	s.expect(t, "top", "3", "top")
}

func TestAWatchedFile(t *testing.T) {
	s := withBallast(t, newSheet(t.TempDir(), map[string]string{"top": "sum n.txt"}))
	for i := range 3 {
		path := filepath.Join(s.dir, "n.txt")
		if err := errors.Join(os.WriteFile(path, []byte(strconv.Itoa(i)), 0o666), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		s.expect(t, "top", strconv.Itoa(i), "n.txt", "top")
		s.expect(t, "top", strconv.Itoa(i))
	}
}

func TestAFileThatIsNoLongerNeededIsNotChecked(t *testing.T) {
	s := withBallast(t, newSheet(t.TempDir(), map[string]string{"top": "try n.txt"}))
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(s.dir, "n.txt"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("1")
	s.expect(t, "top", "1", "n.txt", "top")
	s.cells["top"] = "5"
	s.expect(t, "top", "5", "top")
	write("2")
	before := stamp.Of(s.file() + deltaSuffix)
	if s.expect(t, "top", "5"); before == stamp.Absent || stamp.Of(s.file()+deltaSuffix) != before {
		t.Error("the graph was saved again")
	}
	s.cells["top"] = "try n.txt"
	s.expect(t, "top", "2", "n.txt", "top")
}

func TestACycleIsReportedWhoeverMeetsIt(t *testing.T) {
	for range 50 {
		s := newSheet(t.TempDir(), map[string]string{"top": "sum x y z", "x": "sum y", "y": "sum z", "z": "sum x"})
		_, err := s.build("top")
		cycle, ok := errors.AsType[*CycleError](err)
		if !ok {
			t.Fatal(err)
		}
		if loop := fmt.Sprintf("%s", cycle.Keys); !slices.Contains([]string{"[vx vy vz]", "[vy vz vx]", "[vz vx vy]"}, loop) {
			t.Fatal(loop)
		}
	}
}

// withBallast gives a sheet enough other cells that an edit is saved as a delta.
func withBallast(t *testing.T, s *sheet) *sheet {
	t.Helper()
	s.cells["ballast"] = "sum"
	for i := range 40 {
		s.cells["ballast"] += fmt.Sprint(" b", i)
		s.cells[fmt.Sprint("b", i)] = "1"
	}
	if got, err := s.build("ballast"); got != "40" {
		t.Fatal(got, err)
	}
	return s
}

func TestDamageCostsOnlyTime(t *testing.T) {
	s := withBallast(t, newSheet(t.TempDir(), map[string]string{"top": "sum ballast x", "x": "1"}))
	s.expect(t, "top", "41", "top", "x")
	whole := map[string][]byte{s.file(): nil, s.file() + deltaSuffix: nil}
	for name := range whole {
		var err error
		if whole[name], err = os.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
	for victim, data := range whole {
		for i := 0; i < len(data); i += 23 {
			for name, content := range whole {
				if content = slices.Clone(content); name == victim {
					if content[i] ^= 1; i%2 == 0 {
						content = content[:i]
					}
				}
				if err := errors.Join(os.RemoveAll(name), os.WriteFile(name, content, 0o666)); err != nil {
					t.Fatal(err)
				}
			}
			s.cells["x"] = strconv.Itoa(i % 3)
			if got, err := s.build("top"); got != strconv.Itoa(40+i%3) || err != nil {
				t.Fatalf("byte %d of %s: got %q, %v", i, victim, got, err)
			}
		}
	}
}

func TestEditsGiveWhatNoGraphWould(t *testing.T) {
	const cells = 12
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 0))
		s := newSheet(t.TempDir(), map[string]string{})
		if seed%2 == 0 {
			withBallast(t, s)
		}
		edit := func(cell int) {
			choices := []string{"1", "2", "3"}
			if below := cells - cell - 1; below > 0 {
				x, y, z := cell+1+r.IntN(below), cell+1+r.IntN(below), cell+1+r.IntN(below)
				choices = []string{
					"1", "2", "fail", fmt.Sprint("try ", x), fmt.Sprint("parity ", x), fmt.Sprintln("sum", x, y),
					fmt.Sprintln("sum", x, y, z), fmt.Sprintln("if", x, y, z), fmt.Sprintln("if", y, x, z),
				}
			}
			s.cells[strconv.Itoa(cell)] = choices[r.IntN(len(choices))]
		}
		for cell := range cells {
			edit(cell)
		}
		for range 20 {
			for range r.IntN(3) {
				edit(r.IntN(cells))
			}
			root, used := strconv.Itoa(r.IntN(4)), map[string]bool{}
			want, wantErr := s.direct(root, used)
			got, err := s.build(root)
			if (err == nil) != (wantErr == nil) || err == nil && got != strconv.Itoa(want) {
				t.Fatalf("seed %d: cell %s of %q is %q, %v; want %d, %v", seed, root, s.cells, got, err, want, wantErr)
			}
			if i := slices.IndexFunc(s.computed, func(name string) bool { return !used[name] }); i >= 0 {
				t.Fatalf("seed %d: cell %s of %q computed %s, which it does not need", seed, root, s.cells, s.computed[i])
			}
		}
	}
}
