// Command abuild builds game assets into paks. It holds verbs, flags and
// wiring, with a file to a verb.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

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

// app holds the flags that every verb has.
type app struct {
	dir  string
	json bool
	jobs int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string) int {
	a := &app{}
	started := false
	root := &cobra.Command{
		Use:           "abuild",
		SilenceErrors: true,
		SilenceUsage:  true,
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
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "run in this folder")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().IntVarP(&a.jobs, "jobs", "j", 0, "parallel jobs (default: one to a core)")
	root.AddCommand(a.pakVerb(), a.exportVerb(), a.cookVerb())
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, diag.From(err))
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
