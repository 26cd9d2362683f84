package doctor

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
)

// lowRoom is less than a few large textures and their pak take.
const lowRoom = 1 << 30

const elsewhere = "choose another folder with --cache-dir, ABUILD_CACHE_DIR or cache_dir in the settings"

// A disk is what the system says of the one that holds a folder.
type disk struct {
	id   string
	free int64
}

// Cache writes to the runner's cache. It returns a folder in it that goes when the runner
// closes, or "" if the cache cannot be used.
func (r *Report) Cache(runner *actions.Runner) (scratch string) {
	c := r.Check("cache")
	f, err := runner.Cache.Temp()
	if err == nil {
		_, err = f.Write(make([]byte, 4096))
		err = errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	if err != nil {
		c.Say(Error, "%s cannot be written: %v", runner.CacheDir, diag.Cause(err)).Fix("make it writable or free some room, or %s", elsewhere)
		return ""
	}
	scratch = filepath.Dir(f.Name())
	d, err := diskOf(scratch)
	if err != nil {
		c.Say(OK, "%s, limited to %s", runner.CacheDir, units.Size(runner.CacheSize))
		return scratch
	}
	c.room(runner.CacheDir, runner.CacheSize, d)
	if other, err := diskOf(runner.Workspace); runner.Workspace != "" && err == nil && other.id != d.id {
		c.Say(OK, "it is on another disk than the workspace, so outputs are always copied from it")
	}
	return scratch
}

func (c Check) room(dir string, limit int64, d disk) {
	if d.free >= min(lowRoom, limit) {
		c.Say(OK, "%s, limited to %s, with %s free", dir, units.Size(limit), units.Size(d.free))
		return
	}
	c.Say(Warning, "%s has only %s free", dir, units.Size(d.free)).Fix("free some room, as `abuild gc --cache-size=SIZE` does, or %s", elsewhere)
}
