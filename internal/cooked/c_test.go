package cooked

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/gen"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
)

// mutants returns the full sample, and then samples of which many are damaged.
func mutants(t *testing.T, order Order) [][]byte {
	sound := marshal(t, fullSample(), order)
	deepest := fullSample()
	*deepest.Shapes[3].Tree = deepTree(62)
	all := [][]byte{sound, marshal(t, deepest, order)}
	if order == Little {
		all = append(all, sharedTargets(t))
	}
	r := rand.New(rand.NewPCG(3, 4))
	for at := 12; at < len(sound); at++ {
		for _, value := range []byte{0, 1, 2, 0x80, 0xff, sound[at] + 1, sound[at] - 4, sound[at] + 8, sound[at] + 16} {
			data := bytes.Clone(sound)
			data[at] = value
			twice := bytes.Clone(data)
			twice[12+r.IntN(len(sound)-12)] = byte(r.IntN(64))
			all = append(all, data, twice)
		}
	}
	return all
}

func TestCReadsAndValidatesAsGoDoes(t *testing.T) { ctest.Each(t, validateInC) }

func validateInC(t *testing.T, m *ctest.Machine) {
	file, err := schema.NewSet(func(name string) ([]byte, error) { return os.ReadFile("testdata/" + name) }).Load("sample.schema")
	if err != nil {
		t.Fatal(err)
	}
	headers, err := gen.C([]*schema.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var input, want []byte
	numbers := map[bool]binary.AppendByteOrder{false: binary.LittleEndian, true: binary.BigEndian}[m.BigEndian]
	for _, data := range mutants(t, Order(m.BigEndian)) {
		input = append(numbers.AppendUint32(input, uint32(len(data))), data...)
		_, err := ReadSample(data)
		want = append(want, map[bool]byte{true: 'y', false: 'n'}[err == nil])
	}
	if yes := bytes.Count(want, []byte("y")); yes < len(want)/10 || yes > len(want)*9/10 {
		t.Fatalf("%d of %d mutants are valid, which leaves one side untested", yes, len(want))
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "mutants")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "sample.h"), headers[0], 0o666), os.WriteFile(path, input, 0o666)); err != nil {
		t.Fatal(err)
	}
	got := m.Build(t, "testdata/sample.c", "-I"+dir, "-I"+testenv.Repo(gen.CDir)).Run(t, path)
	if len(got) != len(want) {
		t.Fatalf("C judged %d mutants of %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("mutant %d: valid in C %c, in Go %c", i, got[i], want[i])
		}
	}
}
