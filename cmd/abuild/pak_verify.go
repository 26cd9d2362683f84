package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

func (a *app) pakVerifyVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "verify PAK...",
		Short: "Check every byte of a pak, and its references",
		Args:  withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			all := []*diag.Message{}
			for _, path := range paths {
				count, problems := verifyPak(cmd.Context(), path)
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				for _, problem := range problems {
					m := diag.From(aboutPak(path, problem))
					fmt.Fprintln(os.Stderr, m)
					all = append(all, m)
				}
				if len(problems) == 0 && !a.json {
					fmt.Printf("%s  ok, %s\n", path, entryCount(count))
				}
			}
			if a.json {
				if err := printJSON(map[string]any{"ok": len(all) == 0, "errors": all}); err != nil {
					return err
				}
			}
			if len(all) > 0 {
				return errReported
			}
			return nil
		},
	}
}

func verifyPak(ctx context.Context, path string) (entries int, problems []error) {
	r, err := pak.Open(path)
	if err != nil {
		return 0, []error{err}
	}
	defer r.Close()
	if err := r.Verify(ctx); err != nil {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			return 0, joined.Unwrap()
		}
		return 0, []error{err}
	}
	return r.Len(), nil
}
