package main

import (
	"errors"
	"fmt"
	"io"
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
	return diag.WrongCall(diag.Errorf("", "%s", text).WithFix("usage: %s", callOf(cmd)))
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

// commonFlags returns those of the flags that every verb takes which are worth showing
// in this one's help.
func commonFlags(verb *cobra.Command) *pflag.FlagSet {
	_, name, _ := strings.Cut(verb.CommandPath(), " ")
	var wanted string
	switch top, _, _ := strings.Cut(name, " "); top {
	case "", "build":
		return verb.InheritedFlags()
	case "pak", "export", "fmt", "lint", "meta", "mv", "help", "completion", "version":
	case "gc":
		wanted = "cache-dir cache-size"
	case "clean":
		wanted = "cache-dir remote-cache"
	case "explain", "init", "lock":
		wanted = "cache-dir"
	case "cook":
		wanted = "platform jobs sandbox cache-dir"
	case "verify":
		wanted = "platform config jobs keep-going memory timeout sandbox trace"
	case "watch", "report":
		wanted = "trace "
		fallthrough
	default:
		wanted += "platform config jobs keep-going cache-dir sandbox offline remote-cache remote-executor"
	}
	shown := &pflag.FlagSet{SortFlags: true}
	for name := range strings.FieldsSeq("directory json " + wanted) {
		shown.AddFlag(verb.InheritedFlags().Lookup(name))
	}
	return shown
}

// printUsage writes what follows a verb's description in its help.
func printUsage(verb *cobra.Command) error {
	calls, verbs, more := "  "+callOf(verb), "", ""
	if verb.HasSubCommands() {
		if calls += "\n  " + verb.CommandPath() + " VERB ..."; verb.HasParent() {
			calls = "  " + verb.CommandPath() + " VERB ..."
		}
		for _, below := range verb.Commands() {
			if !below.Hidden {
				verbs += fmt.Sprintf("  %-*s %s\n", below.NamePadding(), below.Name(), below.Short)
			}
		}
		more = fmt.Sprintf("`%s VERB --help` describes one.", verb.CommandPath())
	}
	verb.Flags().Lookup("help").Usage = "print this"
	var sections []string
	for _, s := range [][2]string{
		{"Usage:\n", calls}, {"Examples:\n", verb.Example}, {"Verbs:\n", verbs},
		{"Flags:\n", verb.LocalFlags().FlagUsages()}, {"Common flags (`abuild --help` has all):\n", commonFlags(verb).FlagUsages()}, {"", more},
	} {
		if s[1] != "" {
			sections = append(sections, s[0]+strings.TrimSuffix(s[1], "\n")+"\n")
		}
	}
	_, err := io.WriteString(verb.OutOrStderr(), strings.Join(sections, "\n"))
	return err
}

// callOf shows how a verb is called, as in "abuild pak ls PAK".
func callOf(verb *cobra.Command) string {
	return verb.CommandPath() + strings.TrimPrefix(verb.Use, verb.Name())
}
