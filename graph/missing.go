package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
)

// adviseOnMissing says what to do about a path at which there is no file.
func (b *builder) adviseOnMissing(t *memo.Task, name string) string {
	return cmp.Or(b.guessAtMissing(t, name, anyPackage), noGuess)
}

const noGuess = "add the file, or correct the name"

// guessAtMissing says what was probably meant by a label in the package from, or returns "".
func (b *builder) guessAtMissing(t *memo.Task, name, from string) string {
	t = t.Aside()
	if p, _ := b.lookUp(t, name); p.isFolder() {
		return "that is a folder: name its files, as with glob"
	}
	if strings.HasPrefix(name, layout.OutputFolder+"/") {
		return "files in " + layout.OutputFolder + " are no sources: name the target that makes it"
	}
	spelled, whole := b.nearestPath(t, name)
	if whole && filename.Fold(spelled) == filename.Fold(name) {
		return spelled + " differs only in case: use that spelling"
	}
	if near := b.fileElsewhere(t, name); near != "" {
		// A path from the root is not what every ASSETS file can write.
		p, _ := b.lookUp(t, near)
		switch l := label.In(p.pkg, near); {
		case from == anyPackage || from == "" && l.Package == "":
			return "did you mean " + near + "?"
		case l.Package == from:
			return fmt.Sprintf("did you mean %q, which is %s?", l.Name, near)
		default:
			return fmt.Sprintf("did you mean %q?", l)
		}
	}
	if spelled != name {
		return "did you mean " + spelled + "?"
	}
	return ""
}

// inAnyCase returns the name, or else the first that differs from it only in case.
func (l *listing) inAnyCase(name string) (string, bool) {
	if _, ok := layout.Search(l.entries, name); ok {
		return name, true
	}
	l.fold.Do(func() {
		l.folded = make(map[string]string, len(l.entries))
		for _, e := range slices.Backward(l.entries) {
			l.folded[filename.Fold(e.Name)] = e.Name
		}
	})
	found, ok := l.folded[filename.Fold(name)]
	return found, ok
}

// around returns the entries that sort nearest to a name. Thousands of files can go
// missing from a folder at once, and each must not be compared with all that are left.
func (l *listing) around(name string) []layout.Entry {
	const reach = 200
	at, _ := layout.Search(l.entries, name)
	return l.entries[max(0, at-reach):min(at+reach, len(l.entries))]
}
