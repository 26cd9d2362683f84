package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/diag"
)

// withUsage makes a wrong number of arguments show the right call.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return usageError(cmd, "wrong number of arguments")
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, text string) error {
	return diag.WrongCall(diag.Errorf("", "%s", text).WithFix("usage: %s %s", cmd.Parent().CommandPath(), cmd.Use))
}

func verbNames(parent *cobra.Command) (names []string) {
	for _, verb := range parent.Commands() {
		if !verb.Hidden {
			names = append(names, verb.Name())
		}
	}
	return names
}

// eachVerb visits a verb and those below it, with names such as "pak ls". The root's is "".
func eachVerb(verb *cobra.Command, visit func(name string, verb *cobra.Command)) {
	_, name, _ := strings.Cut(verb.CommandPath(), " ")
	visit(name, verb)
	for _, below := range verb.Commands() {
		eachVerb(below, visit)
	}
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
		// Unity's and Unreal's programs take a long flag after one dash.
		if word, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "="); word == "?" || word == "elp" { // -h was taken from -help.
			return m.WithFix("did you mean --help?")
		} else if len(word) > 1 {
			return m.Suggest("--"+word, names)
		}
		return m.Suggest("--"+unknown.GetSpecifiedName(), names)
	}
	return m
}
