package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox"
)

const backendVariable = "ABUILD_SANDBOX_BACKEND"

// Sandbox starts a worker and runs a command that does nothing, as a build would.
// workerArgs make this program end well at once.
func (r *Report) Sandbox(ctx context.Context, o sandbox.Options, workerArgs ...string) {
	c := r.Check("sandbox")
	if o.Mode == sandbox.Off {
		c.Say(Warning, "it is off, so a command that reads an undeclared file can go stale").
			Fix("leave out --sandbox=off, or remove sandbox from the settings")
		return
	}
	box := sandbox.New(o)
	defer box.Close()
	backend, err := box.Backend()
	if err != nil {
		if said := c.Say(Error, "%v", err); os.Getenv(backendVariable) != "" {
			said.Fix("unset %s", backendVariable)
		}
		return
	}
	if err := errors.Join(tryCommand(ctx, box), tryWorker(box, workerArgs)); err != nil {
		c.Say(Error, "%s: %v", backend, err).Fix("try a weaker one with %s=staged, or none with --sandbox=off", backendVariable)
		return
	}
	mode := map[sandbox.Mode]string{sandbox.Default: "default", sandbox.Strict: "strict"}[o.Mode]
	if weakness := box.Weakness(); weakness != "" {
		c.Say(Warning, "%s, in %s mode: in a trial, %s", backend, mode, weakness).Fix("%s", strengthen(runtime.GOOS, backend, readSetting))
		return
	}
	c.Say(OK, "%s, in %s mode", backend, mode)
}

func tryCommand(ctx context.Context, box *sandbox.Sandbox) error {
	if runtime.GOOS == "windows" {
		return nil // It need have no sh, and its staged folder nothing that can be missing.
	}
	sh, err := program.Shell()
	if err != nil {
		return err
	}
	trial := &process.Command{Args: []string{"sh", "-c", "echo > out/file"}, Outputs: []string{"out/file"}, Tools: []*program.Tool{sh}, Timeout: time.Minute}
	result, err := box.Run(ctx, trial, nil)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("a command failed with status %d: %s", result.ExitCode, strings.TrimSpace(string(result.Output)))
	}
	return err
}

func tryWorker(box *sandbox.Sandbox, args []string) error {
	w, err := box.StartWorker(args...)
	if err != nil {
		return err
	}
	defer w.Close()
	_, _ = io.Copy(io.Discard, w.Stdout) // How it ended is what matters.
	if err := w.Wait(); err != nil {
		return fmt.Errorf("a worker failed: %w", err)
	}
	return nil
}

func readSetting(path string) (value string, exists bool) {
	text, err := os.ReadFile(path)
	return strings.TrimSpace(string(text)), err == nil
}

// strengthen says how a machine could have a stronger sandbox than it has.
func strengthen(system, backend string, read func(path string) (string, bool)) string {
	const none = "nothing here is stronger: to catch undeclared files, and to fill a shared cache, also build on Linux with --sandbox=strict"
	switch forced := os.Getenv(backendVariable); {
	case system != "linux" && system != "darwin", backend == "seatbelt":
		return none
	case backend == "namespaces":
		return "use a kernel with seccomp filters"
	case forced == backend:
		return "unset " + backendVariable
	case system == "darwin":
		return "sandbox-exec cannot start inside another sandbox: run abuild from a plain terminal"
	}
	for _, s := range []struct{ name, forbids, allows string }{
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"user.max_user_namespaces", "0", "16384"},
	} {
		if value, _ := read("/proc/sys/" + strings.ReplaceAll(s.name, ".", "/")); value == s.forbids {
			return fmt.Sprintf("the machine forbids user namespaces: an administrator can allow them with `sysctl %s=%s`", s.name, s.allows)
		}
	}
	for _, mark := range []string{"/.dockerenv", "/run/.containerenv"} {
		if _, inContainer := read(mark); inContainer {
			return "this is a container: start it with seccomp and AppArmor profiles that allow user namespaces and mounts in them"
		}
	}
	return "use Linux 5.12 or later on amd64 or arm64, with user namespaces that may mount"
}
