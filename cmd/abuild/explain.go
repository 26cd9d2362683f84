package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/buildlog"
)

func (a *app) explainVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "explain [LABEL...]",
		Short:   "Say why each action ran in the last build",
		Example: "  abuild explain //levels:forest",
		RunE:    a.runExplain,
	}
}

func (a *app) runExplain(verb *cobra.Command, labels []string) error {
	var ran []buildlog.Attempt
	err := a.ask(verb, labels, func(o graph.Options, r graph.Request) (err error) {
		ran, err = graph.Explain(verb.Context(), o, r)
		return err
	})
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, step := range ran {
		outcome := ""
		if step.Failed {
			outcome = ", failed"
		}
		fmt.Fprintf(&lines, "%s %s (%s%s): %s\n", step.Kind, step.Subject, step.Label, outcome, step.Reason)
	}
	if len(ran) == 0 && len(labels) == 0 {
		lines.WriteString("Nothing ran in the last build\n")
	} else if len(ran) == 0 {
		fmt.Fprintf(&lines, "Nothing ran for %s in the last build\n", strings.Join(labels, " "))
	}
	return a.finish(fields{"ran": list(ran)}, lines.String())
}
