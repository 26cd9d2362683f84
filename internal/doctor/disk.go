package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/internal/watch"
)

// maxSkew is past the two seconds to which FAT rounds.
const maxSkew = 3 * time.Second

// Disk writes a file where a build puts its outputs, and learns from that how the
// workspace's disk treats names and time.
func (r *Report) Disk(root string) {
	c := r.Check("disk")
	dir := filepath.Join(root, layout.OutputFolder)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		dir = root
	}
	before := time.Now()
	f, err := os.CreateTemp(dir, ".abuild-doctor-")
	if err == nil {
		defer os.Remove(f.Name())
		_, err = f.Write([]byte{0})
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		c.Say(Error, "no outputs can be written in %s: %v", dir, diag.Cause(err)).
			Fix("make %s a folder that you can write to, or a link to one", layout.OutputFolder)
		return
	}
	written, after := stamp.Of(f.Name()), time.Now()
	if _, err := os.Stat(filepath.Join(dir, strings.ToUpper(filepath.Base(f.Name())))); err == nil {
		c.Say(OK, "it ignores case in names, which abuild still checks")
	} else {
		c.Say(OK, "it tells names apart by case, as most Windows and macOS disks do not")
	}
	c.clock(time.Unix(0, written.Mtime), before, after)
	if d, err := diskOf(dir); err == nil && d.free < lowRoom {
		c.Say(Warning, "%s has only %s free", dir, units.Size(d.free)).Fix("free some room, as `abuild clean` does")
	}
}

// clock judges the date of a file that was written between two times.
func (c Check) clock(dated, before, after time.Time) {
	const fix = "set both clocks from a time server, or keep the workspace on a disk of this machine's"
	switch ahead, behind := dated.Sub(after), before.Sub(dated); {
	case ahead > maxSkew:
		c.Say(Warning, "its clock is %s ahead of this machine's, so a saved file is read again by every build for that long", ahead.Round(time.Second)).Fix(fix)
	case behind > maxSkew:
		c.Say(Warning, "its clock is %s behind this machine's, so a second save within one of its ticks can go unseen", behind.Round(time.Second)).Fix(fix)
	case dated.Nanosecond() == 0:
		c.Say(OK, "it dates files in whole seconds, so one that was just saved is read again by the next build")
	}
}

// Watch asks the system for the events of the workspace's folders, as watch would.
func (r *Report) Watch(tree *Tree) {
	c := r.Check("watch")
	files := watch.Files{}
	for _, folder := range tree.folders {
		files[folder] = stamp.Of(folder)
	}
	var refusal string
	w := watch.New(watch.Options{Say: func(text string) { refusal = text }, Pause: func() {}})
	w.Follow(files, time.Now())
	w.Close()
	if refusal == "" {
		c.Say(OK, "the system gives file events for %s", units.Count(len(files), "folder"))
		return
	}
	fix := "watch still works, more slowly"
	switch runtime.GOOS {
	case "linux":
		fix += ": an administrator can raise fs.inotify.max_user_watches and max_user_instances with `sysctl`"
	case "darwin":
		fix += ": `ulimit -n` raises the limit on open files"
	}
	c.Say(Warning, "%s", refusal).Fix("%s", fix)
}
