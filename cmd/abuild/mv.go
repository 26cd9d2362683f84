package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/move"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/rules"
	"github.com/abuild/abuild/starlark"
)

func (a *app) mvVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "mv SOURCE... DESTINATION",
		Short: "Move files or folders, keep their GUIDs, and mend what names them",
		Long: `Move files or folders, keep their GUIDs, and mend what names them.

Each file's GUID is pinned in a .meta file that moves with it. ASSETS and .star files,
levels, data, schemas, shaders and the settings get the new paths, and keep their layout.
Artists' files that still name an old path are listed. All files change or none.

An asset's ID comes from its path, so it changes: only its GUID stays.`,
		Example: "  abuild mv --dry-run textures/bark.png textures/trees/\n  abuild mv levels/sounds sounds",
		Args:    withUsage(cobra.MinimumNArgs(2)),
	}
	dryRun := verb.Flags().BoolP("dry-run", "n", false, "show what would change, and change nothing")
	verb.RunE = func(verb *cobra.Command, args []string) error {
		w, err := a.OpenWorkspace()
		if err != nil {
			return err
		}
		o, err := a.moveOptions(w, args)
		if err != nil {
			return err
		}
		plan, err := move.New(verb.Context(), o)
		if err == nil && !*dryRun {
			err = plan.Apply(verb.Context(), func() { fmt.Fprintln(os.Stderr, "Waiting for another abuild that is building in", w.Root) })
		}
		if err != nil {
			return err
		}
		console.Warnings(plan.Warnings)
		return a.finish(struct {
			DryRun bool `json:"dry_run"`
			*move.Plan
		}{*dryRun, plan}, describeMove(w, plan, *dryRun))
	}
	return verb
}

func (a *app) moveOptions(w *workspace.Workspace, args []string) (move.Options, error) {
	var paths []string
	for _, arg := range args {
		if arg == "" {
			return move.Options{}, diag.WrongCall(diag.Errorf("", "an argument is empty").WithFix("name a file or folder"))
		}
		// A name on Linux can have a backslash, or start with a colon.
		if _, err := os.Lstat(arg); err != nil {
			arg = strings.ReplaceAll(arg, `\`, "/")
		} else if strings.HasPrefix(arg, ":") {
			arg = "./" + arg
		}
		name, err := w.PathOf(arg)
		if err != nil {
			return move.Options{}, err
		} else if name == "." {
			name = ""
		}
		paths = append(paths, name)
	}
	last := len(args) - 1
	return move.Options{
		Root: w.Root, Sources: paths[:last], Destination: paths[last], Importers: w.Settings.Importers,
		IntoFolder:  strings.HasSuffix(args[last], "/") || strings.HasSuffix(args[last], `\`) || filepath.Base(args[last]) == ".",
		Interpreter: &starlark.Interpreter{Builtins: rules.Files, Limits: starlark.Limits{Abort: a.Abort}},
	}, nil
}

func describeMove(w *workspace.Workspace, plan *move.Plan, dryRun bool) string {
	var text strings.Builder
	moved, pinned, edited, change := "Moved", "Pinned", "Edited", "changed"
	if dryRun {
		moved, pinned, edited, change = "Would move", "Would pin", "Would edit", "would change"
	}
	for _, m := range plan.Moved {
		fmt.Fprintf(&text, "%s %s to %s\n", moved, w.Shown(m.From), w.Shown(m.To))
	}
	if pins := plan.Pinned; len(pins) == 1 {
		fmt.Fprintf(&text, "%s its GUID in %s.meta\n", pinned, w.Shown(pins[0].Path))
	} else if len(pins) > 1 {
		fmt.Fprintf(&text, "%s %s in .meta files\n", pinned, units.Count(len(pins), "GUID"))
	}
	for i, e := range plan.Edited {
		if i == 0 || e.File != plan.Edited[i-1].File {
			fmt.Fprintf(&text, "%s %s\n", edited, w.Shown(e.File))
		}
		fmt.Fprintf(&text, "  line %d: %s\n", e.Line, describeEdit(e))
	}
	if len(plan.Renamed) == 1 {
		a := plan.Renamed[0]
		fmt.Fprintf(&text, "Its ID %s from %s to %s, and its GUID stays: a game that finds it by name or ID needs the new name\n", change, a.OldID, a.ID)
	} else if len(plan.Renamed) > 1 {
		fmt.Fprintf(&text, "The IDs of %s %s, and the GUIDs stay: a game that finds them by name or ID needs the new names\n", units.Count(len(plan.Renamed), "file"), change)
	}
	if len(plan.Unmended) > 0 {
		text.WriteString("\nLeft for you to mend:\n")
	}
	for _, m := range plan.Unmended {
		shown := *m
		shown.File = w.Shown(m.File)
		text.WriteString(shown.Error() + "\n")
	}
	return text.String()
}

func describeEdit(e move.Edit) string {
	oneLine := func(text string) string { return strings.Trim(strings.Join(strings.Fields(text), " "), ", ") }
	switch {
	case e.Old == "":
		return "add " + oneLine(e.New)
	case e.New == "":
		return "remove " + oneLine(e.Old)
	}
	return e.Old + " -> " + e.New
}
