package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/remote/folder"
	"github.com/abuild/abuild/internal/units"
)

func (a *app) cleanVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "clean",
		Short:   "Remove the workspace's outputs and saved graph",
		Example: "  abuild clean --cache\n  abuild clean --remote-older-than 30d",
		Args:    withUsage(cobra.NoArgs),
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
	if !emptyCache || workspace.Exists() {
		w, err := a.OpenWorkspace()
		if err != nil {
			return err
		}
		if err := a.WithEngine(w, "", func(o graph.Options) error { return graph.Clean(verb.Context(), o) }); err != nil {
			return err
		}
		text = "Removed " + w.Shown(layout.OutputFolder) + "\n"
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
	return a.finish(fields{"freed": freed}, text)
}

// ageFlag needs a unit: one who types 30 means days, and 30 seconds would empty the cache.
type ageFlag time.Duration

func (*ageFlag) Type() string   { return "AGE" }
func (*ageFlag) String() string { return "" }

func (a *ageFlag) Set(text string) error {
	age, err := time.ParseDuration(text)
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil && strings.HasSuffix(text, "d") {
		age, err = time.Duration(days)*24*time.Hour, nil
	}
	if *a = ageFlag(age); err != nil || age <= 0 {
		return fmt.Errorf(`%q is not an age such as "30d" or "12h"`, text)
	}
	return nil
}

// trimSharedFolder needs no workspace, so that a file server can run it each night.
func (a *app) trimSharedFolder(verb *cobra.Command, age ageFlag) (err error) {
	w := workspace.Bare("")
	if workspace.Exists() {
		if w, err = a.OpenWorkspace(); err != nil {
			return err
		}
	}
	dir, err := a.Remote.Folder(w)
	if err != nil {
		return err
	} else if dir == "" {
		return diag.WrongCall(diag.Errorf("", "there is no shared folder to trim").WithFix("give --remote-cache a folder; a server frees its own space"))
	}
	trimmed, err := folder.Trim(verb.Context(), dir, time.Duration(age))
	if err != nil {
		return err
	}
	return a.finish(fields{"cache": dir, "freed": trimmed.Bytes, "size": trimmed.KeptBytes}, fmt.Sprintf("Freed %s; %s holds %s\n", units.Size(trimmed.Bytes), dir, units.Size(trimmed.KeptBytes)))
}
