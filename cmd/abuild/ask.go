package main

import (
	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
)

// ask puts a question about one platform to the engine.
func (a *app) ask(verb *cobra.Command, labels []string, question func(graph.Options, graph.Request) error) error {
	w, err := a.OpenWorkspace()
	if err != nil {
		return err
	}
	if verb.Name() != "explain" { // It runs nothing.
		if err := a.Connect(w); err != nil {
			return err
		}
	}
	request, err := a.Request(w, labels)
	if err != nil {
		return err
	}
	if verb.Name() != "explain" && verb.Flags().Changed("platform") && len(request.Platforms) > 1 {
		return usageError(verb, verb.Name()+" takes one platform")
	}
	return a.WithEngine(w, "", func(o graph.Options) error { return question(o, request) })
}
