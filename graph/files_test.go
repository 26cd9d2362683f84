package graph

import (
	"fmt"
	"testing"

	"github.com/abuild/abuild/internal/layout"
)

func TestAdviceInALargeFolderLooksAtFewNames(t *testing.T) {
	l := &listing{}
	for i := range 100_000 {
		l.entries = append(l.entries, layout.Entry{Name: fmt.Sprintf("Rock%06d.tga", i), Kind: layout.File})
	}
	for _, stem := range []string{"Rock000000", "Rock054321", "Rock099999"} {
		names := l.around(stem + ".png")
		if near := l.nearest(stem + ".png"); near != stem+".tga" || len(names) > 1000 {
			t.Errorf("%s.png is nearest to %q of %d names", stem, near, len(names))
		}
	}
	if found, _ := l.inAnyCase("rock054321.TGA"); found != "Rock054321.tga" {
		t.Errorf("found %q", found)
	}
}
