package main

import (
	"cmp"
	"crypto/ed25519"
	"encoding/hex"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakSignVerb() *cobra.Command {
	var keyPath, output string
	verb := &cobra.Command{
		Use:     "sign PAK... --key KEY.pem [-o FILE]",
		Short:   "Sign paks or patches",
		Long:    "Verify and sign paks or patches, in place unless -o is given.\nA signature that is there is replaced.",
		Example: "  abuild pak sign forest.pak --key release.pem",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("output") && (len(paths) > 1 || output == "") {
				return usageError(cmd, "-o takes a file, and goes with one pak")
			}
			key, err := pakfile.ReadPrivateKey(keyPath)
			if err != nil {
				return err
			}
			public := hex.EncodeToString(key.Public().(ed25519.PublicKey))
			var signed []string
			for _, path := range paths {
				target := cmp.Or(output, path)
				if err := pakfile.Sign(cmd.Context(), path, target, key); err != nil {
					return err
				}
				if signed = append(signed, target); !a.JSON {
					fmt.Printf("%s  signed with %s\n", target, public)
				}
			}
			return a.finish(fields{"paths": signed, "public_key": public}, "")
		},
	}
	verb.Flags().StringVar(&keyPath, "key", "", "the private key's PEM `FILE`")
	verb.Flags().StringVarP(&output, "output", "o", "", "write the signed pak to `FILE`, and leave PAK as it is")
	return verb
}
