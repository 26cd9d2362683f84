package main

import (
	"cmp"
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/pak"
)

func (a *app) pakKeygenVerb() *cobra.Command {
	var output string
	verb := &cobra.Command{
		Use:   "keygen KEY.pem",
		Short: "Make a key to sign paks with",
		Long:  "Write a new Ed25519 private key to KEY.pem, and its public key to KEY.pub.pem.\nNeither may exist.",
		Args:  withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) == (output == "") {
				return usageError(cmd, "give one file to write the key to")
			}
			path := cmp.Or(append(args, output)...)
			publicPath := path + ".pub"
			if stem, ok := strings.CutSuffix(path, ".pem"); ok {
				publicPath = stem + ".pub.pem"
			}
			public, private, err := ed25519.GenerateKey(nil)
			if err != nil {
				return err
			}
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return cannotWrite(path, err)
			}
			if err := createKeyFile(path, 0o600, privatePEM(private)); err != nil {
				return err
			}
			if err := createKeyFile(publicPath, 0o666, publicPEM(public)); err != nil {
				_ = os.Remove(path)
				return err
			}
			if a.json {
				return printJSON(map[string]any{"ok": true, "path": path, "public_path": publicPath, "public_key": hex.EncodeToString(public)})
			}
			_, err = fmt.Printf("%s  private: keep it out of the repository and the game\n%s  public: %x\n", path, publicPath, []byte(public))
			return err
		},
	}
	verb.Flags().StringVarP(&output, "output", "o", "", "the same as KEY.pem")
	return verb
}

func (a *app) pakPubkeyVerb() *cobra.Command {
	var keyPath, format string
	verb := &cobra.Command{
		Use:   "pubkey --key KEY.pem [--format pem|c]",
		Short: "Print a key's public half, as PEM or for a game's source",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format != "pem" && format != "c" {
				return usageError(cmd, "--format is pem or c")
			}
			keys, err := readKeys(keyPath)
			if err != nil {
				return err
			}
			var inHex, inC, inPEM []string
			for _, k := range keys {
				inHex = append(inHex, hex.EncodeToString(k.public))
				inC = append(inC, keyInC(k.public))
				inPEM = append(inPEM, string(publicPEM(k.public)))
			}
			switch {
			case a.json:
				return printJSON(map[string]any{"ok": true, "public_keys": inHex})
			case format == "c":
				_, err = fmt.Printf("static const ab_public_key pak_keys[] = {\n%s};\n", strings.Join(inC, ""))
			default:
				_, err = fmt.Print(strings.Join(inPEM, ""))
			}
			return err
		},
	}
	verb.Flags().StringVar(&keyPath, "key", "", "the PEM `FILE` of a private or public key")
	verb.Flags().StringVar(&format, "format", "pem", "pem, or c for an array of ab_public_key")
	return verb
}

func keyInC(key ed25519.PublicKey) string {
	half := func(b []byte) string { return strings.ReplaceAll(fmt.Sprintf("% #x", b), " ", ", ") }
	return fmt.Sprintf("    {{%s,\n      %s}},\n", half(key[:16]), half(key[16:]))
}

func (a *app) pakSignVerb() *cobra.Command {
	var keyPath, output string
	verb := &cobra.Command{
		Use:   "sign PAK... --key KEY.pem [-o FILE]",
		Short: "Sign paks or patches",
		Long:  "Verify and sign paks or patches, in place unless -o is given.\nA signature that is there is replaced.",
		Args:  withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("output") && (len(paths) > 1 || output == "") {
				return usageError(cmd, "-o takes a file, and goes with one pak")
			}
			key, err := readPrivateKey(keyPath)
			if err != nil {
				return err
			}
			public := hex.EncodeToString(key.Public().(ed25519.PublicKey))
			var signed []string
			for _, path := range paths {
				target := cmp.Or(output, path)
				if err := signPak(cmd, path, target, key); err != nil {
					return err
				}
				if signed = append(signed, target); !a.json {
					fmt.Printf("%s  signed with %s\n", target, public)
				}
			}
			if a.json {
				return printJSON(map[string]any{"ok": true, "paths": signed, "public_key": public})
			}
			return nil
		},
	}
	verb.Flags().StringVar(&keyPath, "key", "", "the private key's PEM `FILE`")
	verb.Flags().StringVarP(&output, "output", "o", "", "write the signed pak here, and leave PAK as it is")
	return verb
}

func signPak(cmd *cobra.Command, path, target string, key ed25519.PrivateKey) error {
	return withPak(path, nil, func(r openPak) error {
		_, err := replacePak(target, func(w io.Writer) error {
			// Windows does not rename over a file that is open.
			defer r.close()
			return pak.Sign(cmd.Context(), w, r.Reader, key)
		})
		return err
	})
}
