package outdir

import (
	"runtime"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/filename"
	"github.com/abuild/abuild/internal/layout"
)

// Names finds outputs that a disk which ignores case could not hold side by side.
// They fail on every system, so that whoever adds one is the first to know.
type Names map[string]outputName

// Add takes a name, or says what it clashes with.
func (taken Names) Add(name string) *diag.Message {
	for isAbove := false; name != layout.OutputFolder; name, isAbove = layout.Parent(name), true {
		folded := filename.Fold(name)
		other, found := taken[folded]
		if !found {
			taken[folded] = outputName{name, isAbove}
			continue
		}
		if other.spelling != name && (!isAbove || !other.isAbove) {
			return diag.Errorf(name, "this output and %s differ only in case or Unicode form, which Windows and macOS take as one name", other.spelling).
				WithFix("rename one")
		}
		break
	}
	return nil
}

type outputName struct {
	spelling string
	isAbove  bool // it is only a folder that an output lies in
}

// UnfitForWindows returns an error there, and elsewhere a warning, if an output has a
// name that Windows cannot hold.
func UnfitForWindows(name string) (warning *diag.Message, err error) {
	why := filename.NotOnWindows(name)
	if why == "" {
		return nil, nil
	}
	m := diag.Errorf(name, "Windows cannot hold this file: %s", why).WithFix("rename the target, or its output")
	if runtime.GOOS == "windows" {
		return nil, diag.List{m}
	}
	return m, nil
}
