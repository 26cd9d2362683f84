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
	"encoding/json"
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
	"github.com/abuild/abuild/internal/buildlog"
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
type app struct {
	flags
	servers servers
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
		args = withoutGitBash(args, os.Getenv)
	}
	a := &app{}
	if err := checkNoKeyIn(args); err != nil {
		a.json = slices.Contains(args, "--json")
		a.printFailure(err)
		return exitWrongCall
	}
	defer a.servers.close()
	started := false
	root := &cobra.Command{
		Use:           "abuild LABEL...",
		Short:         "abuild cooks a game's assets into paks",
		Example:       "  abuild //levels:forest --platform=android",
		Args:          cobra.ArbitraryArgs,
		RunE:          a.runBuild,
		Version:       version,
		Annotations:   failsInJSON,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if a.dir != "" {
				if err := os.Chdir(a.dir); err != nil {
					return diag.Errorf("", "-C %s: %v", a.dir, errors.Unwrap(err))
				}
			}
			started = true
			return nil
		},
	}
	a.define(withManifestFlag(root).PersistentFlags())
	root.AddCommand(a.buildVerb(), a.watchVerb(), a.explainVerb(), a.queryVerb(), a.whyVerb(), a.reportVerb(), a.verifyVerb(), a.doctorVerb(), a.gcVerb(), a.cleanVerb())
	root.AddCommand(a.pakVerb(), a.exportVerb(), a.cookVerb(), a.initVerb(), a.fmtVerb(), a.lintVerb(), a.lockVerb(), a.metaVerb(), a.mvVerb(), a.versionVerb())
	// Bazel's users type --remote_cache.
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	root.AddCommand(completionVerb())
	root.SetHelpCommand(a.helpVerb())
	a.withCompletion(root)
	withShortHelp(root)
	root.SetArgs(args)
	root.SetFlagErrorFunc(flagError)
	verb, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		// A wrong flag stops the parsing before any --json that follows it.
		a.json = verb.Annotations[jsonAnnotation] != "" && (a.json || slices.Contains(args, "--json"))
		a.printFailure(err)
	}
	if _, wrong := errors.AsType[wrongCall](err); wrong || !started {
		return exitWrongCall
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitFailed
}

// flagError adds advice to an error in a flag.
func flagError(verb *cobra.Command, err error) error {
	m := diag.Errorf("", "%v", err).WithFix("`%s --help` lists the flags", verb.CommandPath())
	if advice := diag.From(err).Fix; advice != "" {
		m.Text, m.Fix = strings.TrimSuffix(m.Text, "\n  "+advice), advice
	}
	if _, refused := errors.AsType[*pflag.InvalidValueError](err); !refused {
		m.Text, _, _ = strings.Cut(m.Text, "=") // What follows may be a token.
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		verb.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return m.Suggest("--"+unknown.GetSpecifiedName(), names)
	}
	return m
}

const jsonAnnotation = "fails in JSON"

// failsInJSON marks the verbs that, with --json, print any error as a failed build's result.
var failsInJSON = map[string]string{jsonAnnotation: "yes"}

// printFailure reports an error that left a verb with no result of its own.
func (a *app) printFailure(err error) {
	messages := messagesOf(err)
	suggestFiles(messages, os.Args[1:])
	if printMessages("", messages); a.json {
		_ = printJSON(resultOf(&buildlog.Report{Errors: messages}))
	}
}

func messagesOf(err error) diag.List {
	if list, ok := errors.AsType[diag.List](err); ok || err == nil {
		return list.Located()
	}
	return diag.List{diag.From(err)}.Located()
}

// printJSON writes a verb's result to standard output.
func printJSON(v any) error {
	e := json.NewEncoder(os.Stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(v)
}
