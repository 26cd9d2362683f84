// Command abuild builds game assets into paks. It holds verbs, flags and
// wiring, with a file to a verb.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/internal/diag"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

// wrongCall is an error in how abuild was called, not in what it was given.
type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

// errReported ends a verb that has printed its own errors.
var errReported = errors.New("failed")

// app is one run of the command.
type app struct{ flags }

func main() {
	actions.Init(cookers())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string) int {
	a := &app{}
	started := false
	root := &cobra.Command{
		Use:                        "abuild LABEL...",
		Short:                      "abuild cooks a game's assets into paks",
		Example:                    "  abuild //levels:forest --platform=android",
		Args:                       cobra.ArbitraryArgs,
		RunE:                       a.runBuild,
		Version:                    version,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if a.dir != "" {
				if err := os.Chdir(a.dir); err != nil {
					return err
				}
			}
			started = true
			return nil
		},
	}
	a.define(root.PersistentFlags())
	root.AddCommand(a.buildVerb(), a.pakVerb(), a.exportVerb(), a.cookVerb(), a.fmtVerb(), a.versionVerb())
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		printMessages("", diag.List{diag.From(err)})
	}
	if _, wrong := errors.AsType[wrongCall](err); wrong || !started {
		return exitWrongCall
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitFailed
}

// printJSON writes a verb's result to standard output.
func printJSON(v any) error {
	e := json.NewEncoder(os.Stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(v)
}
