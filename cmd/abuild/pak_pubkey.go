package main

import (
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
)

func (a *app) pakPubkeyVerb() *cobra.Command {
	var keyPath, format string
	verb := &cobra.Command{
		Use:     "pubkey --key KEY.pem [--format pem|c]",
		Short:   "Print a key's public half, as PEM or for a game's source",
		Example: "  abuild pak pubkey --key release.pub.pem --format c > pak_keys.h",
		Args:    withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format != "pem" && format != "c" {
				return usageError(cmd, "--format is pem or c")
			}
			keys, err := pakfile.ReadPublicKeys(keyPath)
			if err != nil {
				return err
			}
			var inHex, inC, inPEM []string
			for _, k := range keys {
				inHex = append(inHex, hex.EncodeToString(k))
				inC = append(inC, keyInC(k))
				inPEM = append(inPEM, string(pakfile.PublicPEM(k)))
			}
			text := strings.Join(inPEM, "")
			if format == "c" {
				text = "static const ab_public_key pak_keys[] = {\n" + strings.Join(inC, "") + "};\n"
			}
			return a.finish(fields{"public_keys": inHex}, text)
		},
	}
	verb.Flags().StringVar(&keyPath, "key", "", "the PEM `FILE` of a private or public key")
	verb.Flags().StringVar(&format, "format", "pem", "print as `pem|c`: c gives an array of ab_public_key")
	return verb
}

func keyInC(key ed25519.PublicKey) string {
	half := func(b []byte) string { return strings.ReplaceAll(fmt.Sprintf("% #x", b), " ", ", ") }
	return fmt.Sprintf("    {{%s,\n      %s}},\n", half(key[:16]), half(key[16:]))
}
