package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) gcVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "gc",
		Short:   "Trim the cache to its size limit, least recently used first",
		Example: "  abuild gc --cache-size=10GiB",
		Args:    withUsage(cobra.NoArgs),
		RunE:    a.runGC,
	}
}

func (a *app) runGC(_ *cobra.Command, _ []string) error {
	if workspace.Exists() {
		if _, err := a.OpenWorkspace(); err != nil {
			return err
		}
	}
	return a.withCache(func(cache *actions.Runner) error {
		before, after, err := cache.Cache.Trim(cache.CacheSize)
		if err != nil {
			return err
		}
		return a.finish(fields{"cache": cache.CacheDir, "freed": before - after, "size": after, "limit": cache.CacheSize}, fmt.Sprintf("Freed %s; %s holds %s of at most %s\n", units.Size(before-after), cache.CacheDir, units.Size(after), units.Size(cache.CacheSize)))
	})
}

func (a *app) withCache(use func(*actions.Runner) error) error {
	runner, err := a.NewRunner("")
	if err != nil {
		return err
	}
	defer runner.Close()
	return use(runner)
}
