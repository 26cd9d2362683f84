// Command abuild builds game assets into paks. It holds verbs, flags and
// wiring, with a file to a verb.
//
// The two settings have Go take a junction for a link, which it otherwise cannot resolve
// a path through, and name its target by drive letter.
//
//go:debug winsymlink=0
//go:debug winreadlinkvolume=0
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/packer"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/pakfile"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// app is one run of the command.
type app struct {
	driver.Driver
	dir string
}

func main() {
	actions.Init(cookers(), cookerIdentity)
	// Most of a large build's heap lasts to its end, and each collection marks it again.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(160)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string) int {
	if runtime.GOOS == "windows" {
		args = asTypedOnWindows(args, os.Getenv)
	}
	a := &app{}
	a.Program = driver.Program{Version: version, Cookers: cookers, Identity: cookerIdentity, Packer: packer.New(), Abort: a.abort}
	if err := pakfile.CheckNoKeyIn(args); err != nil {
		a.JSON = slices.Contains(args, "--json")
		a.printFailure(err)
		return exitWrongCall
	}
	defer a.Servers.Close()
	started := false
	root := a.verbs()
	root.PersistentPreRunE = func(verb *cobra.Command, _ []string) error {
		if a.dir != "" {
			if err := os.Chdir(a.dir); err != nil {
				return diag.Errorf("", "-C %s: %v", a.dir, errors.Unwrap(err))
			}
		}
		if runtime.GOOS == "windows" {
			expandWildcards(verb)
		}
		started = true
		return nil
	}
	root.SetArgs(args)
	_, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		// A wrong flag stops the parsing before any --json that follows it.
		a.JSON = a.JSON || slices.Contains(args, "--json")
		a.printFailure(err)
	}
	if diag.IsWrongCall(err) || !started {
		return exitWrongCall
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitFailed
}

// verbs returns the root, which is build unless another verb is named.
func (a *app) verbs() *cobra.Command {
	root := &cobra.Command{
		Use:           "abuild LABEL...",
		Short:         "abuild cooks a game's assets into paks",
		Example:       "  abuild init\n  abuild //levels:forest --platform=android",
		Args:          cobra.ArbitraryArgs,
		RunE:          a.runBuild,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.Typed = withManifestFlag(root).PersistentFlags()
	a.define(a.Typed)
	root.AddCommand(a.buildVerb(), a.watchVerb(), a.explainVerb(), a.queryVerb(), a.whyVerb(), a.reportVerb(), a.verifyVerb(), a.doctorVerb(), a.gcVerb(), a.cleanVerb())
	root.AddCommand(a.pakVerb(), a.exportVerb(), a.cookVerb(), a.initVerb(), a.fmtVerb(), a.lintVerb(), a.lockVerb(), a.metaVerb(), a.mvVerb(), a.versionVerb())
	// Bazel's users type --remote_cache.
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	root.AddCommand(completionVerb())
	root.Flags().BoolP("version", "v", false, "print abuild's version")
	root.SetHelpCommand(a.helpVerb())
	a.withCompletion(root)
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(flagError)
	return root
}
