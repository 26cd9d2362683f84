package main

import (
	"crypto/ed25519"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/diag"
)

func (a *app) pakVerifyVerb() *cobra.Command {
	var patches, keyPaths []string
	verb := &cobra.Command{
		Use:   "verify PAK...",
		Short: "Check every byte of a pak, its references and its signature",
		Args:  withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(patches) > 0 && len(paths) > 1 {
				return usageError(cmd, "--patch goes with one pak")
			}
			var keys []ed25519.PublicKey
			for _, path := range keyPaths {
				found, err := readKeys(path)
				if err != nil {
					return err
				}
				for _, k := range found {
					keys = append(keys, k.public)
				}
			}
			all := diag.List{}
			for _, path := range paths {
				problems := messagesOf(withPak(path, patches, func(r openPak) error {
					if err := r.Verify(cmd.Context(), keys...); err != nil || a.json {
						return err
					}
					return printVerified(r, len(keys) > 0)
				}))
				if err := cmd.Context().Err(); err != nil {
					return err
				}
				printMessages("", problems)
				all = append(all, problems...)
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
	verb.Flags().StringArrayVar(&keyPaths, "key", nil, "require a signature by a key in this PEM `FILE`; it may be repeated")
	return withPatchFlag(verb, &patches, "PAK")
}

func printVerified(r openPak, trusted bool) error {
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
	_, err = fmt.Printf("%s  ok, %s%s\n", r.paths[0], entryCount(r.Len()), note)
	return err
}
