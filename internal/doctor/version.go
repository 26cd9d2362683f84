package doctor

import (
	"os"
	"os/exec"
	"runtime"

	"github.com/abuild/abuild/internal/diag"
)

// Version reports this abuild. pin is the file that asks for a version, if one does, and
// mismatch the error if that is another.
func (r *Report) Version(version, pin string, mismatch *diag.Message) {
	c := r.Check("version")
	switch this := "abuild " + version + " for " + runtime.GOOS + "/" + runtime.GOARCH; {
	case mismatch != nil:
		c.Add(Error, mismatch)
	case pin != "":
		c.Say(OK, "%s, as %s asks", this, pin)
	default:
		c.Say(OK, "%s", this)
	}
	self, err := os.Executable()
	onPath, pathErr := exec.LookPath("abuild")
	if err != nil || pathErr != nil {
		return
	}
	mine, err := os.Stat(self)
	theirs, pathErr := os.Stat(onPath)
	// A copy of the same size is taken for the same.
	if err == nil && pathErr == nil && mine.Size() != theirs.Size() {
		c.Say(Warning, "`abuild` on the PATH is %s, and this is %s", onPath, self).
			Fix("unless that one starts this, put this one's folder first: it may be another version, or Alpine Linux's package builder")
	}
}
