package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/ruledoc"
	"github.com/abuild/abuild/rules"
)

// allRules is the topic that lists them.
const allRules = "rules"

func (a *app) helpVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "help [VERB | RULE [ATTRIBUTE] | rules]",
		Short: "Describe a verb or a rule; `abuild help rules` lists the rules",
		Long: `Describe a verb, or a rule from its doc strings.

  rules                    lists the built-in rules, and this workspace's own
  RULE [ATTRIBUTE]         a rule, macro or provider, by its name
  rules RULE               the rule alone, where a verb has the same name
  FILE.star [RULE]         what a file defines, by its label or path
  LABEL, .EXTENSION        the rule of a target, or the one that imports such files`,
		Example: "  abuild help texture\n  abuild help //tools:dialogue.star\n  abuild help rules --markdown > RULES.md",
	}
	markdown := verb.Flags().Bool("markdown", false, "print the reference of the rules as Markdown")
	verb.RunE = func(verb *cobra.Command, words []string) error {
		asJSON := a.JSON // Only the flag counts, and not the setting that builds obey.
		if *markdown && asJSON {
			return usageError(verb, "give --markdown or --json, and not both")
		}
		p, err := a.findHelp(verb, words, *markdown)
		if err != nil {
			return err
		}
		console.Warnings(p.warnings)
		switch {
		case asJSON:
			return console.JSON(true, p.result(), nil)
		case *markdown && p.files != nil:
			return console.Text(ruledoc.Markdown(p.files))
		case *markdown:
			return console.Text(ruledoc.MarkdownEntries(p.Entries))
		}
		return p.print()
	}
	return verb
}

// helpPage is a verb, a topic, or both where they share a name.
type helpPage struct {
	verb *cobra.Command
	ruledoc.Topic
	files    []ruledoc.File // if whole ones were asked for
	warnings diag.List
}

func (a *app) findHelp(help *cobra.Command, words []string, onlyRules bool) (p helpPage, err error) {
	if len(words) > 0 && words[0] == allRules {
		words, onlyRules = words[1:], true
	}
	var others []string // what else a mistyped word may be
	var parent *cobra.Command
	var stray string // follows the verb parent, and is no verb itself
	if !onlyRules {
		verb, rest, _ := help.Root().Find(words)
		if len(rest) == 0 {
			p.verb = verb
		}
		if len(words) == 0 || len(words) > 1 && len(rest) == 0 {
			return p, nil
		}
		others = append(verbNames(help.Root()), allRules)
		if verb.HasParent() && len(rest) > 0 {
			parent, stray = verb, rest[0]
		}
	}
	err = a.browse(help.Context(), a.Abort, func(w *workspace.Workspace, b graph.Browser) (err error) {
		docs := docsOf(w, b)
		switch {
		case len(words) == 0:
			p.files, p.warnings = docs.Files("")
			p.files = slices.Insert(p.files, 0, docs.Builtin)
		case p.verb != nil: // A broken file must not keep anyone from a verb's help.
			p.Entries, _ = docs.Named(words[0])
		default:
			if p.Topic, err = docs.Find(w.Folder, slices.Concat([]string{w.FromRoot(words[0])}, words[1:]), others); p.File != nil {
				p.files = []ruledoc.File{*p.File}
			}
		}
		return err
	})
	if _, unknown := errors.AsType[ruledoc.Unknown](err); unknown {
		// Unless a rule has the verb's name, the word cannot be an attribute.
		if parent != nil && (p.Attribute == "" || diag.Nearest(stray, verbNames(parent)) != "") {
			m := diag.Errorf("", "%s has no verb %q", parent.CommandPath(), stray).WithFix("`%s --help` describes it", parent.CommandPath())
			err = m.Suggest(stray, verbNames(parent))
		}
		err = diag.WrongCall(err)
	}
	return p, err
}

// browse lets look read the workspace, even if its settings are wrong or pin another
// abuild. Outside one, the workspace is empty and the browser nil.
func (a *app) browse(ctx context.Context, abort func(*diag.Message), look func(*workspace.Workspace, graph.Browser) error) error {
	w, _ := a.OpenWorkspace()
	if w == nil {
		return look(&workspace.Workspace{}, nil)
	}
	err := graph.Browse(ctx, w.Browsing(abort), func(b graph.Browser) error { return look(w, b) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func docsOf(w *workspace.Workspace, b graph.Browser) *ruledoc.Workspace {
	if w.Settings == nil {
		return ruledoc.Open(rules.Files, b, nil)
	}
	return ruledoc.Open(rules.Files, b, w.Settings.Importers)
}

func (p helpPage) print() error {
	t := ruledoc.Terminal{Bold: progress.Colored(os.Stdout)}
	const widest = 100
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		t.Width = min(width, widest)
	}
	var parts []string
	if p.verb != nil {
		p.verb.InitDefaultHelpFlag()
		if err := p.verb.Help(); err != nil {
			return err
		}
		parts = []string{""}
	}
	switch {
	case p.File != nil:
		parts = []string{t.File(*p.File)}
	case p.files != nil:
		parts = []string{t.List(p.files), "`abuild help NAME` describes one.\n"}
	default:
		for _, e := range p.Entries {
			if attribute, ok := e.Attribute(p.Attribute); ok {
				parts = append(parts, t.Attribute(e, attribute))
			} else {
				parts = append(parts, t.Entry(e))
			}
		}
	}
	_, err := os.Stdout.WriteString(strings.Join(parts, "\n"))
	return err
}

type helpResult struct {
	Verbs    []verbHelp      `json:"verbs"`
	Rules    []ruledoc.Entry `json:"rules"`
	Warnings diag.List       `json:"warnings"`
}

type verbHelp struct {
	Name  string `json:"name"`
	Usage string `json:"usage"`
	Doc   string `json:"doc"`
}

func (p helpPage) result() helpResult {
	r := helpResult{Verbs: []verbHelp{}, Rules: []ruledoc.Entry{}, Warnings: list(p.warnings)}
	if p.verb != nil {
		eachVerb(p.verb, func(name string, verb *cobra.Command) {
			if name != "" && !verb.Hidden {
				r.Verbs = append(r.Verbs, verbHelp{name, callOf(verb), cmp.Or(verb.Long, verb.Short)})
			}
		})
	}
	for _, f := range p.files {
		r.Rules = append(r.Rules, f.Entries...)
	}
	for i := 0; p.files == nil && i < len(p.Entries); i++ {
		e := p.Entries[i]
		if attribute, ok := e.Attribute(p.Attribute); ok {
			e.Attributes = []ruledoc.Attribute{attribute}
		}
		r.Rules = append(r.Rules, e)
	}
	return r
}
