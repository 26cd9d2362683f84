package migrate_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
	"github.com/abuild/abuild/internal/schema/migrate"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text string) *schema.Type {
	t.Helper()
	f, err := schema.Parse("item.schema", text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f.Assets()[0]
}

func cook(t testing.TB, typ *schema.Type, v wire.Value, order wire.Order) []byte {
	t.Helper()
	var out migrate.Buffer
	if err := wire.Write(&out, typ, &v, order); err != nil {
		t.Fatalf("%v in\n%s", err, typ.File.Source)
	}
	return out
}

// trial is an asset for both migrators. If it must be refused, refusal is part of
// what the runtime says.
type trial struct {
	data    []byte
	refusal string
}

// history is the versions of a type, and assets of them.
type history struct {
	versions []*schema.Type
	trials   []trial
}

// typesSource writes the C that describes each history to the runtime.
func typesSource(t *testing.T, histories []history) string {
	var header []byte
	list := fmt.Sprintf("const uint32_t type_count = %d;\n", len(histories)) +
		"const ab_asset_type *type_at(uint32_t index) {\nconst ab_asset_type *types[] = {"
	for i, h := range histories {
		last := len(h.versions) - 1
		current := h.versions[last]
		files, err := gen.Declarations(current.File, gen.Options{Name: fmt.Sprint("s", i),
			Older: map[string][]*schema.Type{current.Name: h.versions[:last]}})
		check(t, err)
		header = append(header, files[".h"]...)
		list += fmt.Sprintf(" s%d_type_of_%s(),", i, schema.Snake(current.Name))
	}
	path := filepath.Join(t.TempDir(), "types.c")
	check(t, os.WriteFile(path, append(header, list+"};\nreturn types[index];\n}\n"...), 0o666))
	return path
}

// agree has the C runtime open every asset on every machine, with each allocation
// failing in turn, and expects the bytes or the refusal that Upgrade gives.
func agree(t *testing.T, historiesIn func(wire.Order) []history) {
	t.Helper()
	histories := map[wire.Order][]history{wire.Little: historiesIn(wire.Little), wire.Big: historiesIn(wire.Big)}
	types := typesSource(t, histories[wire.Little])
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		program := m.Build(t, testenv.Repo("runtime", "testdata", "views.c"), types, "-O0")
		agreeOn(t, program, wire.Order(m.BigEndian), histories[wire.Order(m.BigEndian)])
	})
}

func agreeOn(t *testing.T, program *ctest.Program, order wire.Order, histories []history) {
	dir, numbers := t.TempDir(), map[wire.Order]binary.ByteOrder{wire.Little: binary.LittleEndian, wire.Big: binary.BigEndian}[order]
	var input []byte
	for i, h := range histories {
		for _, c := range h.trials {
			input, _ = binary.Append(input, numbers, []uint32{uint32(i), uint32(len(c.data))})
			input = append(input, c.data...)
		}
	}
	check(t, os.WriteFile(filepath.Join(dir, "in"), input, 0o666))
	program.Run(t, filepath.Join(dir, "in"), filepath.Join(dir, "out"))
	output, err := os.ReadFile(filepath.Join(dir, "out"))
	check(t, err)

	opened, refused := 0, 0
	for i, h := range histories {
		for n, c := range h.trials {
			ok, got := numbers.Uint32(output) == 0, output[8:][:numbers.Uint32(output[4:])]
			output = output[8+len(got):]
			want, err := migrate.Upgrade(c.data, h.versions)
			switch {
			case c.refusal != "" && (ok || !strings.Contains(string(got), c.refusal)):
				t.Fatalf("type %d, asset %d: C gives %.200q, want %q", i, n, got, c.refusal)
			case err != nil && strings.Contains(err.Error(), "UTF-8"):
				// Validators read no text, so only Go's writer meets this damage.
			case len(c.data) > 9 && wire.OrderOf(c.data) != order && !ok:
			case ok != (err == nil) || ok && !bytes.Equal(got, want):
				t.Fatalf("type %d, asset %d: C gives\n%.600q\nand Go\n%.600q, %v\nfor\n%s", i, n, got, want, err, h.versions[len(h.versions)-1].File.Source)
			case ok:
				opened++
			default:
				refused++
			}
		}
	}
	t.Logf("both opened %d assets and refused %d", opened, refused)
	if opened == 0 || refused == 0 {
		t.Error("the assets should have met both outcomes")
	}
}

func TestLibFuzzerMigrations(t *testing.T) {
	t.Parallel()
	order := wire.Order(ctest.Native.BigEndian)
	histories := changeHistories(t, order)
	for seed := range uint64(8) {
		histories = append(histories, randomHistory(t, seed, order))
	}
	var seeds [][]byte
	for i, h := range histories {
		for _, c := range h.trials {
			if _, err := migrate.Upgrade(c.data, h.versions); err == nil && c.refusal == "" && len(c.data) < 4096 {
				seeds = append(seeds, append([]byte{byte(i)}, c.data...))
			}
		}
	}
	args := []string{testenv.Repo("runtime", "fuzz", "migrate.c"), typesSource(t, histories), "-O0", "-Wno-unused-function"}
	ctest.Fuzz(t, ctest.Target{Args: args, Seeds: seeds, Runs: 20_000})
}
