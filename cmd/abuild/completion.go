package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/complete"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/progress"
)

func completionVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "completion " + strings.Join(complete.Shells(), "|"),
		Short: "Print the script with which a shell completes labels, platforms and more",
		Long: `Print the script with which a shell completes labels, platforms and more. Add one line:

  ~/.bashrc                    eval "$(abuild completion bash)"
  ~/.zshrc, after compinit     source <(abuild completion zsh)
  ~/.config/fish/config.fish   abuild completion fish | source
  PowerShell's $PROFILE        abuild completion powershell | Out-String | Invoke-Expression`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			shell, shells := strings.Replace(args[0], "pwsh", "powershell", 1), complete.Shells()
			if !slices.Contains(shells, shell) {
				m := diag.Errorf("", "no script for the shell %q", args[0]).WithFix("there are %s", strings.Join(shells, ", "))
				return diag.WrongCall(m.Suggest(shell, shells))
			}
			_, err := os.Stdout.WriteString(complete.Script(shell))
			return err
		},
	}
}

// tab is one press of that key.
type tab struct {
	verb  *cobra.Command
	args  []string // those before the word
	typed string
	w     *workspace.Workspace
	// in has no Browser outside a workspace.
	in complete.Workspace
}

// A completer gives a word's candidates, and says whether file names may stand in if there are none.
type completer func(tab) (candidates []complete.Candidate, orFiles bool)

// withCompletion gives the verbs' arguments and flags their completers. What has none takes a file.
func (a *app) withCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	eachVerb(root, func(name string, verb *cobra.Command) {
		if c := argumentCompleter(name, verb); c != nil {
			verb.ValidArgsFunction = a.answer(c)
		}
		register := func(f *pflag.Flag) {
			if c := flagCompleter(f); c != nil {
				_ = verb.RegisterFlagCompletionFunc(f.Name, a.answer(c)) // It fails only for one that has been.
			}
		}
		verb.Flags().VisitAll(register)
		verb.PersistentFlags().VisitAll(register)
	})
}

// longestTab is how long a shell is kept waiting for a workspace that is slow to read.
const longestTab = 10 * time.Second

// answer fits a completer to cobra's hidden verb, which the scripts call.
func (a *app) answer(c completer) cobra.CompletionFunc {
	return func(verb *cobra.Command, args []string, typed string) (lines []cobra.Completion, _ cobra.ShellCompDirective) {
		if a.dir != "" && os.Chdir(layout.ExpandHome(a.dir)) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(verb.Context(), longestTab)
		defer cancel()
		giveUp := func(*diag.Message) {
			fmt.Printf(":%d\n", cobra.ShellCompDirectiveNoFileComp)
			os.Exit(0)
		}
		var all []complete.Candidate
		var orFiles bool
		_ = a.browse(ctx, giveUp, func(w *workspace.Workspace, b graph.Browser) error {
			all, orFiles = c(tab{verb, args, typed, w, complete.Workspace{Browser: b, Here: w.Folder}})
			return nil
		})
		if all = complete.Matching(typed, all); len(all) == 0 && orFiles {
			return nil, cobra.ShellCompDirectiveDefault
		}
		directive := cobra.ShellCompDirectiveNoFileComp
		if len(all) > 0 && !slices.ContainsFunc(all, func(c complete.Candidate) bool { return !c.Unfinished() }) {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		for _, c := range all {
			lines = append(lines, cobra.CompletionWithDesc(c.Text, progress.Printable(c.About)))
		}
		return lines, directive
	}
}
