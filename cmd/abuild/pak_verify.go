package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakVerifyVerb() *cobra.Command {
	var patches, keyPaths []string
	verb := &cobra.Command{
		Use:     "verify PAK...",
		Short:   "Check every byte of a pak, its references and its signature",
		Example: "  abuild pak verify forest.pak --key release.pub.pem",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(patches) > 0 && len(paths) > 1 {
				return usageError(cmd, "--patch goes with one pak")
			}
			keys, err := pakfile.ReadPublicKeys(keyPaths...)
			if err != nil {
				return err
			}
			all := diag.List{}
			for _, path := range paths {
				problems := diag.All(pakfile.With(path, patches, func(r pakfile.File) error {
					if err := r.Verify(cmd.Context(), keys...); err != nil || a.JSON {
						return err
					}
					return printVerified(r, len(keys) > 0)
				}))
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				console.Errors(problems)
				all = append(all, problems...)
			}
			return cmp.Or(a.print(len(all) == 0, fields{}, "", all), failedUnless(len(all) == 0))
		},
	}
	verb.Flags().StringArrayVar(&keyPaths, "key", nil, "require a signature by a key in this PEM `FILE`; may be repeated")
	return withPatchFlag(verb, &patches, "PAK")
}

func printVerified(r pakfile.File, trusted bool) error {
	info, err := r.Info()
	if err != nil {
		return err
	}
	note := ""
	switch {
	case trusted:
		note = ", signed with a given key"
	case info.Key != nil:
		note = ", signed (--key checks by whom)"
	}
	_, err = fmt.Printf("%s  ok, %s%s\n", r.Path(), entryCount(r.Len()), note)
	return err
}
