package complete

import (
	"fmt"
	"slices"
	"testing"
)

func TestManyNamesGoAFolderAtATime(t *testing.T) {
	names := func() []Candidate {
		all := Words("a.txt", "ui/ok.png", "tree.glb")
		for i := range manyNames {
			all = append(all, Words(fmt.Sprint("tree.glb#mesh/", i), fmt.Sprint("tree.glb#image/", i))...)
		}
		return all
	}
	for typed, want := range map[string][]Candidate{
		"":          Words("a.txt", "ui/", "tree.glb", "tree.glb#"),
		"u":         Words("ui/ok.png"),
		"tree.glb#": Words("tree.glb#mesh/", "tree.glb#image/"),
	} {
		if got := Names(typed, names()); !slices.Equal(got, want) {
			t.Errorf("%q gave %v, want %v", typed, got, want)
		}
	}
}
