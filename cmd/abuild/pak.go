package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/diag"
)

const entryNameHelp = "NAME is an entry's name, its ID, or guid: and its GUID."

func (a *app) pakVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "pak",
		Short: "List, extract, verify, compare, patch and sign pak files",
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			verbs := verbNames(cmd)
			m := diag.Errorf("", "abuild pak needs a verb").WithFix("use one of: %s", strings.Join(verbs, ", "))
			if len(args) > 0 {
				m.Text = fmt.Sprintf("abuild pak has no verb %q", args[0])
				m = m.Suggest(args[0], verbs)
			}
			return diag.WrongCall(m)
		},
	}
	verb.AddCommand(a.pakLsVerb(), pakCatVerb(), a.pakExtractVerb(), a.pakVerifyVerb())
	verb.AddCommand(a.pakDiffVerb(), a.pakPatchVerb(), a.pakKeygenVerb(), a.pakPubkeyVerb(), a.pakSignVerb())
	return verb
}

func withPatchFlag(verb *cobra.Command, patches *[]string, argument string) *cobra.Command {
	verb.Flags().StringArrayVar(patches, "patch", nil, "read "+argument+" with this patch `FILE` over it; may be repeated, oldest first")
	return verb
}
