package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/schemafile"
)

func (a *app) lockVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "lock [FILE, FOLDER or LABEL...]",
		Short: "Record schemas' versions, so that their layouts cannot change unnoticed",
		Long: `Record schemas' versions, so that their layouts cannot change unnoticed.

Each .schema file that declares an asset gets a FILE.lock beside it, to be committed.
New versions are added to it, and a locked one is never changed. A file brings its
imports, a label the schemas that it needs, and no argument the whole workspace.`,
		Example: "  abuild lock data/items.schema\n  abuild lock data/items.schema --drop Item@2   # version 2 was never released",
	}
	check := verb.Flags().Bool("check", false, "change nothing, and fail if a version is not locked as it stands")
	drops := verb.Flags().StringSlice("drop", nil, "first forget `ASSET[@VERSION]`, whose cooked data will no longer load")
	verb.RunE = func(verb *cobra.Command, args []string) error {
		r := &schemafile.Locker{Check: *check}
		for _, text := range *drops {
			name, number, numbered := strings.Cut(text, "@")
			n, err := strconv.ParseUint(number, 10, 32)
			if name == "" || numbered && (err != nil || n == 0) {
				return usageError(verb, fmt.Sprintf("--drop takes an asset's name and any version, as in Item@2, not %q", text))
			}
			r.Drops = append(r.Drops, schemafile.Version{Type: name, Version: uint32(n)})
		}
		if *check && len(r.Drops) > 0 {
			return usageError(verb, "--check changes nothing, so it cannot go with --drop")
		}
		w, err := a.OpenWorkspace()
		if err != nil {
			return err
		}
		r.Root = w.Root
		if err := a.withSchemas(verb, w, args, func(names []string) bool { return r.Run(verb.Context(), names) }); err != nil {
			return err
		}
		return a.printLocked(w, r)
	}
	return verb
}

func (a *app) printLocked(w *workspace.Workspace, r *schemafile.Locker) error {
	var text strings.Builder
	for _, v := range r.Dropped {
		fmt.Fprintf(&text, "%s: dropped %s version %d\n", w.Shown(v.File), v.Type, v.Version)
	}
	for _, v := range r.Locked {
		fmt.Fprintf(&text, "%s: locked %s version %d\n", w.Shown(v.File), v.Type, v.Version)
	}
	if text.Len() == 0 && len(r.Errors) == 0 {
		text.WriteString("every version is locked\n")
	}
	console.Warnings(r.Warnings)
	return a.finish(fields{"locked": list(r.Locked), "dropped": list(r.Dropped), "warnings": list(r.Warnings)}, text.String(), r.Errors...)
}

// withSchemas calls use with the paths in the workspace of the schemas that args
// name, and again with any that come to light once those are locked, for as long
// as it returns true.
func (a *app) withSchemas(verb *cobra.Command, w *workspace.Workspace, args []string, use func(names []string) bool) error {
	var names, labels []string
	for _, arg := range args {
		name, err := w.PathOf(arg)
		if err != nil {
			return err
		}
		found, exists := schemafile.At(w.Root, name)
		switch {
		case exists && len(found) == 0:
			return diag.Errorf(arg, "this is no .schema file, and holds none")
		case !exists && schemafile.IsSchema(arg):
			return diag.Errorf(arg, "there is no such file")
		case !exists:
			labels = append(labels, `"`+arg+`"`)
		}
		names = append(names, found...)
	}
	if len(args) == 0 {
		names, _ = schemafile.At(w.Root, ".")
	}
	if len(labels) == 0 {
		use(names)
		return nil
	}
	// Data cannot be analysed while its schema is at odds with its lock, and what
	// it refers to stays hidden until then.
	for known := 0; ; known = len(names) {
		found, failure := a.schemasNeededBy(verb, w, labels)
		names = slices.Compact(slices.Sorted(slices.Values(append(names, found...))))
		switch {
		case len(names) == 0 && failure == nil:
			return diag.Errorf("", "%s needs no schema", strings.Join(args, " "))
		case len(names) == known:
			return failure
		case !use(names) || failure == nil:
			return nil
		}
	}
}

func (a *app) schemasNeededBy(verb *cobra.Command, w *workspace.Workspace, labels []string) (names []string, err error) {
	err = a.ask(verb, nil, func(o graph.Options, r graph.Request) error {
		o.KeepGoing = true
		matches, err := graph.Query(verb.Context(), o, r, "deps("+strings.Join(labels, " + ")+")")
		var met []string
		for _, m := range matches {
			met = append(met, m.Label)
		}
		for _, m := range diag.All(err) {
			met = append(met, "//"+m.File)
		}
		for _, label := range met {
			if name, bad := w.PathOf(label); bad == nil && schemafile.IsSchema(name) {
				found, _ := schemafile.At(w.Root, name)
				names = append(names, found...)
			}
		}
		return err
	})
	return names, err
}
