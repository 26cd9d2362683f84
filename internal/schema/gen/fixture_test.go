package gen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/testenv"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	ok(t, err)
	return data
}

func write(t testing.TB, path string, data []byte) string {
	t.Helper()
	ok(t, os.MkdirAll(filepath.Dir(path), 0o777))
	ok(t, os.WriteFile(path, data, 0o666))
	return path
}

// load reads source as a schema whose imports lie in dir.
func load(t testing.TB, dir, source string) *schema.File {
	t.Helper()
	f, err := schema.NewSet(func(name string) ([]byte, error) {
		if name == "root" {
			return []byte(source), nil
		}
		return os.ReadFile(filepath.Join(dir, name))
	}).Load("root")
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return f
}

func declare(t testing.TB, f *schema.File, o Options) map[string][]byte {
	t.Helper()
	texts, err := Declarations(f, o)
	ok(t, err)
	return texts
}

// fixtures are the schemas that each language must compile, by name.
func fixtures(t testing.TB) map[string]*schema.File {
	t.Helper()
	paths, err := filepath.Glob(testenv.Repo("asset", "*.schema"))
	if len(paths) == 0 {
		t.Fatal("no built-in schemas", err)
	}
	imports := ""
	for _, path := range paths {
		imports += "import " + strconv.Quote(filepath.Base(path)) + "\n"
	}
	random := "struct Large { a: u8, b: [100000]u64, c: bool }\nenum Full: u8 {"
	for i := range 256 {
		random += fmt.Sprintf(" v%d = %[1]d", i)
	}
	random += " }\n"
	for _, letter := range "ABCDEFGH" {
		apart := strings.NewReplacer("ROOT", "ROO"+string(letter), "Root", "Root"+string(letter), "T", string(letter))
		random += apart.Replace(randomSchema(rand.New(rand.NewPCG(uint64(letter), 0))))
	}
	return map[string]*schema.File{
		"random":  load(t, "", random),
		"every":   load(t, "testdata", string(read(t, "testdata/every.schema"))),
		"names":   load(t, "testdata", string(read(t, "testdata/names.schema"))),
		"builtin": load(t, testenv.Repo("asset"), imports),
	}
}

// workspace returns a folder with the fixtures' declarations in one language,
// each at the pattern with its name for every *, and the type Item.
func workspace(t testing.TB, pattern string) (string, *schema.Type) {
	t.Helper()
	dir, all := t.TempDir(), fixtures(t)
	for name, f := range all {
		write(t, filepath.Join(dir, strings.ReplaceAll(pattern, "*", name)), declare(t, f, Options{Name: name})[filepath.Ext(pattern)])
	}
	return dir, all["every"].Find("Item")
}

// attempt runs a program in dir, with any leading NAME=value as its environment.
func attempt(t testing.TB, dir string, args ...string) (string, error) {
	t.Helper()
	first := slices.IndexFunc(args, func(arg string) bool { return filepath.IsAbs(arg) || !strings.Contains(arg, "=") })
	cmd := exec.Command(testenv.Program(t, args[first]), args[first+1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), args[:first]...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := attempt(t, dir, args...)
	if err != nil {
		t.Fatalf("%.200q: %v\n%.4000s", strings.Join(args, " "), err, out)
	}
	return out
}

// mustNotCompile replaces the first old in a file, and expects the command to say why.
func mustNotCompile(t testing.TB, dir, file, old, wrong, why string, args ...string) {
	t.Helper()
	path := filepath.Join(dir, file)
	text := read(t, path)
	if !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s has no %q", file, old)
	}
	defer write(t, path, text)
	write(t, path, bytes.Replace(text, []byte(old), []byte(wrong), 1))
	if out, err := attempt(t, dir, args...); err == nil || !strings.Contains(out, why) {
		t.Errorf("with %q for %q, want an error with %q, got %v:\n%.2000s", wrong, old, why, err, out)
	}
}

// randomValue has floats that every language prints exactly, and text with no escapes.
func randomValue(r *rand.Rand, t *schema.Type, depth int) (v wire.Value) {
	count := 0
	switch t.Kind {
	case schema.Uint:
		v.Bits = r.Uint64() >> (64 - 8*t.Size)
	case schema.Int:
		v.Bits = uint64(int64(r.Uint64()) >> (64 - 8*t.Size))
	case schema.Float:
		v.Bits = wire.FloatBits(t, float64(r.IntN(2000))/4)
	case schema.Bool:
		v.Bits = r.Uint64N(2)
	case schema.Enum:
		v.Bits = t.Values[r.IntN(len(t.Values))].Number
	case schema.Flags:
		v.Bits = r.Uint64() & t.Mask()
	case schema.Ref:
		v.Bits = []uint64{0, 3, schema.NoRef}[r.IntN(3)]
	case schema.String:
		v.Text = []string{"", "Axe", "剣 é"}[r.IntN(3)]
	case schema.Bulk:
		// With 0x42 in the top byte, and few bits below it, any float is a short one.
		items := make([]byte, r.IntN(3)*t.Elem.Size)
		for i := 0; i+3 < len(items); i += 4 {
			items[i+2], items[i+3] = byte(r.IntN(16)<<4), 0x42
		}
		v.Text = string(items)
	case schema.Struct:
		for _, f := range t.Fields {
			v.Items = append(v.Items, randomValue(r, f.Type, depth))
		}
	case schema.Union:
		if v.Bits = uint64(r.IntN(len(t.Fields) + 1)); v.Bits > 0 {
			v.Items = append(v.Items, randomValue(r, t.Fields[v.Bits-1].Type, depth))
		}
	case schema.Array:
		count = t.Len
	case schema.Box:
		count = 1
	case schema.Optional:
		count = r.IntN(2) * min(depth, 1)
	case schema.List:
		count = r.IntN(4) * min(depth, 1)
	}
	for range count {
		v.Items = append(v.Items, randomValue(r, t.Elem, max(depth-1, 0)))
	}
	return v
}

func cook(t testing.TB, path string, root *schema.Type, seed uint64, order wire.Order) []byte {
	t.Helper()
	file, err := os.Create(path)
	ok(t, err)
	value := randomValue(rand.New(rand.NewPCG(seed, 1)), root, 4)
	ok(t, wire.Write(file, root, &value, order))
	ok(t, file.Close())
	return read(t, path)
}

// sameAsDump compares numbers by their exact values, however they are spelt.
func sameAsDump(t testing.TB, line string, data []byte, root *schema.Type) {
	t.Helper()
	var dump strings.Builder
	ok(t, wire.Dump(&dump, data, root))
	var values [2]any
	for i, text := range []string{dump.String(), line} {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		if err := d.Decode(&values[i]); err != nil {
			t.Fatalf("%v: %s", err, text)
		}
	}
	if diff := cmp.Diff(values[0], values[1], cmp.Comparer(func(a, b json.Number) bool {
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return x.Cmp(y) == 0
	})); diff != "" {
		t.Errorf("(-dump +program):\n%s", diff)
	}
}

// judge gives a program items to print as the dump does, others to refuse, and
// damaged ones to survive. It must print a line for each.
func judge(t testing.TB, item *schema.Type, program ...string) {
	t.Helper()
	dir := t.TempDir()
	var files [][]byte
	const whole = 20
	for seed := range uint64(whole) {
		files = append(files, cook(t, filepath.Join(dir, "item"), item, seed, wire.Little))
	}
	changed := func(data []byte, at int, bits byte) []byte {
		data = slices.Clone(data)
		data[at] ^= bits
		return data
	}
	first := files[0]
	reasons := []string{"short", "type", "order", "version", "damaged", "damaged"}
	files = append(files, first[:47], changed(first, 1, 1), cook(t, filepath.Join(dir, "item"), item, 0, wire.Big),
		changed(first, 4, 4), first[:len(first)-1], changed(first, 29, 0x80))
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		data := files[i%whole]
		files = append(files, changed(data, 24+r.IntN(min(len(data)-24, 400)), 1<<r.IntN(8)))
	}
	for i, data := range files {
		program = append(program, filepath.Base(write(t, filepath.Join(dir, strconv.Itoa(i)), data)))
	}
	lines := strings.Split(strings.TrimSuffix(run(t, dir, program...), "\n"), "\n")
	if len(lines) < len(files) {
		t.Fatalf("%d lines for %d assets", len(lines), len(files))
	}
	for i, data := range files[:whole] {
		sameAsDump(t, lines[i], data, item)
	}
	for i, reason := range reasons {
		if line := lines[whole+i]; strings.HasPrefix(line, "{") || !strings.Contains(strings.ToLower(line), reason) {
			t.Errorf("bad asset %d: got %.80q, want a refusal with %q", i, line, reason)
		}
	}
}
