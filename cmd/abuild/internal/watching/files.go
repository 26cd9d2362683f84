package watching

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/watch"
)

// settingsFiles returns the stamps of the settings, which are about to be read.
func (w *longRoad) settingsFiles() watch.Files {
	files := watch.Files{}
	for _, name := range []string{layout.SettingsFile, layout.LocalSettings} {
		name = filepath.Join(w.root, name)
		files[name] = stamp.Of(name)
		files[name].Settle()
	}
	return files
}

// blockedIn returns the files whose errors may go when another program closes them, which
// moves no stamp. An output is given one more try in any case, as it may just have been closed.
func (w *longRoad) blockedIn(errs diag.List) (blocked []string) {
	for _, m := range errs {
		path := stamp.Resolve(w.root, m.File)
		isNewOutput := strings.HasPrefix(m.File, layout.OutputFolder+"/") && !slices.Contains(w.blocked, path)
		if runtime.GOOS == "windows" && isFile(path) && (isNewOutput || busy.Held(path)) {
			blocked = append(blocked, path)
		}
	}
	return blocked
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// addSources leaves out what builds write, so that one never sets off the next. A stamp
// that files has already is the older, and stands.
func (w *longRoad) addSources(files watch.Files, report *buildlog.Report, start time.Time) {
	own := []string{filepath.Join(w.root, layout.OutputFolder)}
	if runner, err := w.NewRunner(""); err == nil {
		own = append(own, runner.CacheDir)
		runner.Close()
	}
	if w.Trace != "" {
		name, _ := filepath.Abs(w.Trace)
		own = append(own, name)
	}
	for _, source := range report.Sources {
		w.saves.pause()
		path := filepath.Clean(source.Path)
		within := func(top string) bool {
			rest, ok := strings.CutPrefix(path, top)
			return ok && (rest == "" || rest[0] == filepath.Separator)
		}
		if _, known := files[path]; known || slices.ContainsFunc(own, within) {
			continue
		}
		if files[path] = source.Stamp; source.Stamp == stamp.Untrusted {
			files[path] = retake(path, start)
		}
	}
	if len(report.Errors) > 0 { // The mend may be to install a tool.
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			if _, known := files[folder]; !known && filepath.IsAbs(folder) {
				files[folder] = stamp.Of(folder)
			}
		}
	}
}

// retake returns the stamp to watch a file by, where the build could not trust one: it
// was unreadable, or on a disk with a coarse clock. If the file may have been written
// since it was read, that is one which asks for another build.
func retake(path string, start time.Time) stamp.Stamp {
	const coarse = 2100 * time.Millisecond
	s := stamp.Of(path)
	if written := time.Unix(0, s.Ctime); written.Before(time.Now()) {
		if s.Ctime%int64(time.Second) == 0 && written.Add(coarse).After(start) {
			time.Sleep(time.Until(written.Add(coarse)))
			return stamp.Untrusted
		} else if written.After(start) {
			return stamp.Untrusted
		}
	}
	return s
}
