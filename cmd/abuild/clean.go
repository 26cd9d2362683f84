package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) cleanVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:         "clean",
		Short:       "Remove the workspace's outputs and saved graph",
		Args:        withUsage(cobra.NoArgs),
		Annotations: failsInJSON,
	}
	cache := verb.Flags().Bool("cache", false, "also empty the cache, which all your workspaces share")
	var age ageFlag
	verb.Flags().Var(&age, "remote-older-than", "only remove from the shared folder what has not been used for this long, such as 30d")
	verb.RunE = func(verb *cobra.Command, _ []string) error {
		if age > 0 && *cache {
			return usageError(verb, "give --cache or --remote-older-than, but not both")
		} else if age > 0 {
			return a.trimSharedFolder(verb, age)
		}
		return a.runClean(verb, *cache)
	}
	return verb
}

func (a *app) runClean(verb *cobra.Command, emptyCache bool) error {
	var text string
	if !emptyCache || inWorkspace() {
		w, err := a.openWorkspace(verb)
		if err != nil {
			return err
		}
		if err := a.withEngine(w, "", func(o graph.Options) error { return graph.Clean(verb.Context(), o) }); err != nil {
			return err
		}
		text = "Removed " + w.shown(layout.OutputFolder) + "\n"
	}
	var freed int64
	if emptyCache {
		err := a.withCache(func(cache *actions.Runner) (err error) {
			freed, err = cache.Cache.Empty()
			text += fmt.Sprintf("Freed %s in %s\n", units.Size(freed), cache.CacheDir)
			return err
		})
		if err != nil {
			return err
		}
	}
	if a.json {
		return printJSON(map[string]any{"ok": true, "freed": freed})
	}
	return printText(text)
}
