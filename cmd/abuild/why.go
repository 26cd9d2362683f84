package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/answer"
)

func (a *app) whyVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "why PAK-LABEL NAME",
		Short:   "Show the chain of references that puts an asset in a pak",
		Example: "  abuild why //levels:forest textures/bark.jpg",
		Args:    withUsage(cobra.ExactArgs(2)),
		RunE:    a.runWhy,
	}
}

func (a *app) runWhy(verb *cobra.Command, args []string) error {
	var p *answer.Provenance
	err := a.ask(verb, args[:1], func(o graph.Options, r graph.Request) (err error) {
		p, err = graph.Why(verb.Context(), o, r, args[1])
		return err
	})
	if err != nil {
		return err
	}
	var lines strings.Builder
	if len(p.Chain) > 0 {
		lines.WriteString(p.Pak + "\n")
	}
	for _, hop := range p.Chain {
		fmt.Fprintf(&lines, "  -> %s  (%s)\n", hop.Name, strings.TrimSuffix(hop.Mode+", "+hop.Where, ", "))
	}
	switch {
	case p.RenamedFrom != "":
		fmt.Fprintf(&lines, "%s is %s, renamed\n", p.Name, p.RenamedFrom)
	case p.Packed:
	case p.Base == "":
		fmt.Fprintf(&lines, "%s is not in %s: an external reference leaves it to another pak\n", p.Name, p.Pak)
	case len(p.Chain) == 0:
		fmt.Fprintf(&lines, "%s is in the base %s, and nothing in %s refers to it\n", p.Name, p.Base, p.Pak)
	default:
		fmt.Fprintf(&lines, "%s is not in %s: the base %s has it\n", p.Name, p.Pak, p.Base)
	}
	return a.finish(p, lines.String())
}
