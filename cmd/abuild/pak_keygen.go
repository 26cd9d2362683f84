package main

import (
	"cmp"
	"encoding/hex"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakKeygenVerb() *cobra.Command {
	var output string
	verb := &cobra.Command{
		Use:     "keygen KEY.pem",
		Short:   "Make a key to sign paks with",
		Long:    "Write a new Ed25519 private key to KEY.pem, and its public key to KEY.pub.pem.\nNeither may exist.",
		Example: "  abuild pak keygen release.pem",
		Args:    withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) == (output == "") {
				return usageError(cmd, "give one file to write the key to")
			}
			path := cmp.Or(append(args, output)...)
			public, publicPath, err := pakfile.NewKey(path)
			if err != nil {
				return err
			}
			return a.finish(fields{"path": path, "public_path": publicPath, "public_key": hex.EncodeToString(public)}, fmt.Sprintf("%s  private: keep it out of the repository and the game\n%s  public: %x\n", path, publicPath, []byte(public)))
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "write the private key to `KEY.pem`, in place of the argument")
	return verb
}
