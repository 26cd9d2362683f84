package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/meta"
	"github.com/abuild/abuild/internal/meta/pin"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

func (a *app) metaVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "meta [FILE or FOLDER...]",
		Short: "Pin GUIDs in .meta files, and mend duplicates (in the whole workspace by default)",
		Long: `Pin GUIDs in .meta files, and mend duplicates (in the whole workspace by default).

Each file that can become an asset gets a FILE.meta with the GUID that it has now, which
then outlasts its name. Where files share a GUID, the original keeps it and each copy
gets its own. All else in a .meta file is kept, and all files change or none.`,
		Example: "  abuild meta\n  abuild meta --keep props/tree.gltf   # this one is the original\n  abuild meta --check",
	}
	dryRun := verb.Flags().BoolP("dry-run", "n", false, "show what would change, and change nothing")
	check := verb.Flags().Bool("check", false, "change nothing, and fail if a GUID is not pinned or is shared")
	keep := verb.Flags().StringArray("keep", nil, "take this `FILE or FOLDER` for the original, where a GUID is shared; may be repeated")
	verb.RunE = func(verb *cobra.Command, paths []string) error {
		w, err := a.OpenWorkspace()
		if err != nil {
			return err
		}
		plan, err := a.planMeta(verb, w, paths, *keep)
		if err != nil {
			return err
		}
		r := metaReport{DryRun: *dryRun || *check, Plan: plan}
		var faults diag.List
		switch {
		case *check:
			faults = r.faults()
		case *dryRun:
			err = plan.Changes.Check()
		default:
			err = plan.Changes.Apply(verb.Context())
		}
		if err != nil {
			return err
		}
		if console.Warnings(r.Warnings); len(faults) > 0 {
			return a.finish(r, "", faults...)
		}
		return a.finish(r, r.describe(w))
	}
	return verb
}

func (a *app) planMeta(verb *cobra.Command, w *workspace.Workspace, paths, keep []string) (plan *pin.Plan, err error) {
	o := pin.Options{Root: w.Root, Paths: []string{"."}, Importers: w.Settings.Importers, Builtin: (&starlark.Interpreter{Builtins: rules.Files}).Builtin().Importers}
	if len(paths) > 0 {
		o.Paths, err = ownersOf(w, paths)
	}
	if err == nil {
		o.Keep, err = ownersOf(w, keep)
	}
	if err != nil {
		return nil, err
	}
	err = graph.Browse(verb.Context(), w.Browsing(a.Abort), func(b graph.Browser) error {
		o.Browser = b
		plan, err = pin.New(verb.Context(), o)
		return err
	})
	return plan, err
}

// ownersOf returns the paths that arguments stand for. A .meta file stands for its file,
// as when a shell expands *, and a pattern for its folder.
func ownersOf(w *workspace.Workspace, args []string) (paths []string, err error) {
	for _, arg := range args {
		if strings.HasSuffix(arg, "/...") || strings.HasSuffix(arg, ":*") || arg == "..." {
			arg = strings.TrimSuffix(strings.TrimSuffix(arg, "..."), ":*")
		}
		name, err := w.PathOf(arg)
		if err != nil {
			return nil, err
		}
		paths = append(paths, strings.TrimSuffix(name, meta.Suffix))
	}
	return paths, nil
}

type metaReport struct {
	DryRun bool `json:"dry_run"`
	*pin.Plan
}

// faults words the plan as --check's errors.
func (r metaReport) faults() diag.List {
	faults := diag.List{}
	for _, m := range r.Mended {
		faults = append(faults, diag.Errorf(m.Path, "this has the GUID of %s", m.Original))
	}
	for _, p := range r.Pinned {
		faults = append(faults, diag.Errorf(p.Path, "its GUID is not pinned"))
	}
	if len(faults) > 0 {
		faults[0].Fix = "run `abuild meta`, and commit the .meta files"
	}
	return faults
}

func (r metaReport) describe(w *workspace.Workspace) string {
	var text strings.Builder
	for _, p := range r.Pinned {
		fmt.Fprintf(&text, "%s  %s\n", p.GUID, w.Shown(p.Path))
	}
	for _, m := range r.Mended {
		fmt.Fprintf(&text, "%s  %s, in place of the GUID that %s keeps (%s)\n", m.GUID, w.Shown(m.Path), w.Shown(m.Original), m.Reason.Clause())
	}
	pinned, mended := units.Count(len(r.Pinned), "GUID"), units.Count(len(r.Mended), "duplicate")
	switch {
	case text.Len() == 0:
		return "Nothing to pin or mend\n"
	case r.DryRun && len(r.Mended) > 0:
		fmt.Fprintf(&text, "Would pin %s and mend %s. If a copy is the original, name it with --keep\n", pinned, mended)
	case r.DryRun:
		fmt.Fprintf(&text, "Would pin %s\n", pinned)
	case len(r.Mended) == 0:
		fmt.Fprintf(&text, "Pinned %s\n", pinned)
	case len(r.Pinned) == 0:
		fmt.Fprintf(&text, "Mended %s\n", mended)
	default:
		fmt.Fprintf(&text, "Pinned %s and mended %s\n", pinned, mended)
	}
	return text.String()
}
