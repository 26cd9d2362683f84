package wire_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	"github.com/abuild/abuild/internal/testenv"
)

// The tests of internal/cooked try the rest of this package, through generated types.
func TestTheManualsExample(t *testing.T) {
	manual, err := os.ReadFile(testenv.Repo("docs", "schema.md"))
	if err != nil {
		t.Fatal(err)
	}
	file, err := schema.NewSet(func(name string) ([]byte, error) {
		if name == "item.schema" {
			_, example, _ := strings.Cut(string(manual), "### An example")
			return []byte(strings.Split(example, "```")[1]), nil
		}
		return os.ReadFile(testenv.Repo("asset", name))
	}).Load("item.schema")
	if err != nil {
		t.Fatal(err)
	}
	item := struct {
		Rarity  uint8
		Weight  float32
		Icon    uint32
		Name    string
		Charges uint16
		Glow    wire.Bulk[uint16]
	}{1, 1, 0, "Axe", 3, wire.Bulk[uint16]{Items: []uint16{7, 8}}}
	var out cook.Buffer
	w, err := wire.Begin(&out, file.Types[slices.IndexFunc(file.Types, (*schema.Type).IsAsset)], &item, wire.Little)
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, row := range regexp.MustCompile(`(?m)^ *\d+ ((?:  ?[0-9a-f.]{2}\b| ? \.\.)+)`).FindAllSubmatch(manual, -1) {
		want = append(want, strings.Fields(string(row[1]))...)
	}
	if got := fmt.Sprintf("% x", out.Bytes()); !regexp.MustCompile("^" + strings.Join(want, " ") + "$").MatchString(got) {
		t.Errorf("got  %s\nwant %s", got, strings.Join(want, " "))
	}
}
