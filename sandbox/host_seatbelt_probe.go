package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/seatbelt"
	"github.com/abuild/abuild/sandbox/internal/stage"
	"github.com/abuild/abuild/sandbox/internal/view"
)

// Apple does not document the profiles' language, and may change it. So the probes use
// the very profiles that commands and workers get, and check both what those must allow
// and what they must refuse. sandbox-exec also fails inside another sandbox.

const probeTimeout = time.Minute

// probeScript prints its first complaint. $1 is a file that it must not reach.
const probeScript = `
read line < in && echo "$line" > out/copy && echo > "$TMPDIR/file" || exit
read line <<END || exit
text
END
/usr/bin/env sh -c : || exit
(read line < "$1") 2> /dev/null && echo a hidden file could be read && exit 1
(echo > "$1") 2> /dev/null && echo a hidden file could be written && exit 1
/bin/ls > /dev/null 2>&1 && echo an undeclared program could be run && exit 1
exit 0`

func (h *seatbeltHost) probe() (string, error) {
	if h.opts.Mode == Off {
		return backendStaged, nil
	}
	backends, reasons, err := backendsToTry(backendSeatbelt, backendStaged)
	if err != nil {
		return "", err
	}
	if backends[0] == backendStaged {
		return h.fallBackToStaged(reasons), nil
	}
	err = h.tryCommand()
	if refusal, ok := errors.AsType[refusedError](err); ok {
		return h.fallBackToStaged([]string{whyNot(backendSeatbelt, refusal)}), nil
	} else if err != nil { // A full disk is no reason to do with less isolation.
		return "", err
	}
	if h.opts.Mode == Strict {
		h.weaken("commands ran under sandbox-exec, so they could also read the system's libraries and use your temporary folders")
	}
	return backendSeatbelt, nil
}

// withHiddenFile makes a file that no command or worker may reach.
func (h *seatbeltHost) withHiddenFile(use func(name string) error) error {
	dir, err := h.scratch()
	if err != nil {
		return err
	}
	defer func() { _ = stage.Remove(dir) }() // What is left goes with TempDir.
	name := filepath.Join(dir, "hidden")
	if err := os.WriteFile(name, []byte("text\n"), 0o644); err != nil {
		return err
	}
	return use(name)
}

func (h *seatbeltHost) tryCommand() error {
	if _, err := os.Stat(h.sandboxExec); err != nil {
		return refusedError("there is no " + h.sandboxExec)
	}
	sh, err := program.Shell()
	if err != nil {
		return err
	}
	return h.withHiddenFile(func(hidden string) error {
		c := &process.Command{
			Args: []string{"sh", "-c", probeScript, "sh", hidden}, Tools: []*program.Tool{sh}, Timeout: probeTimeout,
			Inputs: []process.Input{{Path: "in", Source: hidden}}, Outputs: []string{"out/copy"},
		}
		job, err := jobOf(c)
		if err != nil {
			return err
		}
		return h.runConfined(context.Background(), c, job, func(exit stage.Exit, _ string) error {
			if exit.Code != 0 {
				return refusal(exit)
			}
			return nil
		})
	})
}

// probeWorker returns the workers' profile, if this program starts under it and is then confined.
func (h *seatbeltHost) probeWorker() string {
	if backends, _, err := backendsToTry(backendSeatbelt, backendStaged); err != nil || backends[0] == backendStaged {
		return ""
	}
	self, _ := os.Executable() // With none, there is no real path either.
	paths := view.RealPaths(self)
	if len(paths) == 0 {
		return ""
	}
	needs, _ := program.Inspect(paths[0]) // Only a script can fail.
	v, err := view.New(view.Spec{System: h.system, Strict: true, Files: needs.Files})
	if err != nil {
		return ""
	}
	profile := seatbelt.Worker(v, paths[0])
	err = h.withHiddenFile(func(hidden string) error {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, paths[0], hidden)
		cmd.Env = ownEnvironment(roleProbe)
		h.underProfile(cmd, profile)
		return cmd.Run()
	})
	if err != nil {
		return ""
	}
	return profile
}

// checkHidden is all that a process in roleProbe does.
func checkHidden(args []string) error {
	for _, name := range args {
		if _, err := os.ReadFile(name); !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%s is not hidden", name)
		}
	}
	return nil
}
