//go:build linux && (amd64 || arm64)

package jail

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// A backend is a way to isolate jobs.
type backend interface {
	// addView prepares a view, which takes the next index.
	addView(v *view.View) error
	run(viewIndex int, job *stage.Job) (stage.Exit, error)
}

// Serve is the life of a helper process. After any error that it replies with,
// its state is unknown, and the parent retires it.
func Serve() {
	// Capabilities and their like belong to a thread, and pass to its children.
	runtime.LockOSThread()
	// Caught signals, unlike ignored ones, are reset for a command.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGPIPE)
	unix.Umask(0o022)
	_ = unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC) // Any kernel that passes the probe has it.

	decoder, encoder := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	respond := func(exit stage.Exit, err error) bool {
		r := reply{Exit: exit}
		if err != nil {
			r.Err = err.Error()
		}
		return encoder.Encode(r) == nil && err == nil
	}
	var config Config
	if decoder.Decode(&config) != nil {
		return
	}
	if config.Varied {
		unix.Umask(0o002)
	}
	b, err := newBackend(config)
	for exit := (stage.Exit{}); respond(exit, err); {
		var req request
		if decoder.Decode(&req) != nil {
			return
		}
		if req.View != nil {
			err = b.addView(req.View)
		}
		if err == nil {
			exit, err = b.run(req.ViewIndex, req.Job)
		}
	}
}

func newBackend(config Config) (backend, error) {
	// Commands have this process's user, and must not reach its memory or files.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.work(), 0o755); err != nil {
		return nil, err
	}
	if config.Landlock {
		return newLandlock(config)
	}
	return newNamespaces(config)
}

// tidy leaves dir with the given folders, empty, and with the entries that are
// to be spared, and nothing else. Making and removing a folder on disk is dear,
// and the next job mostly wants the same ones.
func tidy(dir string, folders, spare []string) error {
	var st unix.Stat_t
	if err := unix.Lstat(dir, &st); err != nil {
		return &os.PathError{Op: "lstat", Path: dir, Err: err}
	}
	if st.Mode&0o7777 != 0o755 {
		if err := os.Chmod(dir, 0o755); err != nil {
			return err
		}
	}
	wanted := map[string][]string{}
	for _, folder := range folders {
		if name, rest, _ := strings.Cut(folder, "/"); name != "." && name != "" {
			wanted[name] = append(wanted[name], rest)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if below, ok := wanted[e.Name()]; ok && e.IsDir() {
			delete(wanted, e.Name())
			err = tidy(dir+"/"+e.Name(), below, nil)
		} else if !slices.Contains(spare, e.Name()) {
			err = stage.Remove(dir + "/" + e.Name())
		}
		if err != nil {
			return err
		}
	}
	for name, below := range wanted {
		for _, rest := range below {
			if err := os.MkdirAll(dir+"/"+name+"/"+rest, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}
