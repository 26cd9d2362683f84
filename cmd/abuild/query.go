package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/answer"
	"github.com/abuild/abuild/internal/diag"
)

func (a *app) queryVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "query EXPR",
		Short: "List targets, files and parts by what they depend on",
		Long: `List targets, files and parts by what they depend on, through build inputs and references.

  LABEL, PATTERN                   //levels:forest, //levels:sky.png, //...
  deps(X [, DEPTH])                X and all that it needs
  rdeps([UNIVERSE,] X [, DEPTH])   X and all that needs it, within deps(UNIVERSE), //... by default
  somepath(FROM, TO)               a shortest chain
  kind(REGEXP, X)                  those of a rule, an asset type, or "source file"
  X + Y, X ^ Y, X - Y              also union, intersect, except`,
		Example: "  abuild query 'rdeps(//textures:bark.jpg)'\n  abuild query 'deps(//levels:forest)' --output graph | dot -Tsvg > forest.svg",
		Args:    withUsage(cobra.MinimumNArgs(1)),
	}
	output := verb.Flags().String("output", "label", "print as `label|json|graph`")
	verb.RunE = func(verb *cobra.Command, args []string) error {
		format, ok := queryFormats[*output]
		if a.JSON = a.JSON || *output == "json"; !ok {
			return diag.WrongCall(diag.Errorf("", "no output %q", *output).WithFix("there are label, json and graph"))
		} else if verb.Flags().Changed("output") && *output != "json" {
			// This outranks json in a settings file.
			_ = verb.Flags().Set("json", fmt.Sprint(a.JSON))
		}
		return a.runQuery(verb, strings.Join(args, " "), format)
	}
	return verb
}

var queryFormats = map[string]func([]answer.Match) string{"label": asLabels, "graph": asGraphviz, "json": nil}

func (a *app) runQuery(verb *cobra.Command, expression string, format func([]answer.Match) string) error {
	if err := graph.CheckQuery(expression); err != nil {
		return diag.WrongCall(err)
	}
	var matches []answer.Match
	failure := a.ask(verb, nil, func(o graph.Options, r graph.Request) (err error) {
		matches, err = graph.Query(verb.Context(), o, r, expression)
		return err
	})
	if failure != nil && len(matches) == 0 {
		return failure
	}
	text := ""
	if a.JSON = a.JSON || format == nil; !a.JSON {
		text = format(matches)
	}
	return a.finish(fields{"matches": list(matches)}, text, diag.All(failure)...)
}

func asLabels(matches []answer.Match) string {
	var lines strings.Builder
	for _, m := range matches {
		lines.WriteString(m.Label + "\n")
	}
	return lines.String()
}

// Graphviz reads escapes such as \N, and entities such as &lt;, in a label.
var graphvizEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func asGraphviz(matches []answer.Match) string {
	styles := map[string]string{"input": "color=black", "eager": "color=blue", "lazy": "color=blue, style=dashed", "external": "color=blue, style=dotted"}
	var lines strings.Builder
	lines.WriteString("digraph abuild {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, m := range matches {
		name := graphvizEscapes.Replace(m.Label)
		fmt.Fprintf(&lines, "  \"%s\" [label=\"%s\\n%s\"];\n", name, name, graphvizEscapes.Replace(m.Kind))
		for _, d := range m.Deps {
			fmt.Fprintf(&lines, "  \"%s\" -> \"%s\" [%s];\n", name, graphvizEscapes.Replace(d.Label), styles[d.Mode])
		}
	}
	return lines.String() + "}\n"
}
