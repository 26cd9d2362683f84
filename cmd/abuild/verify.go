package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/verify"
)

func (a *app) verifyVerb() *cobra.Command {
	var manifest, keep string
	var shipped []string
	var isRebuild bool
	verb := &cobra.Command{
		Use:   "verify LABEL... | --manifest FILE [--shipped FILE...]",
		Short: "Prove that a build is reproducible, or that it is the one in a manifest",
		Long: "Build twice from nothing, in the strict sandbox and under different conditions, and name the\n" +
			"first action that differs. With --manifest, build once and say which source, tool or output\n" +
			"is not as recorded. The cache and abuild-out are left alone.",
		Example: "  abuild verify //levels:forest --platform=android\n  abuild verify --manifest release.json\n" +
			"  abuild verify --manifest release.json --shipped signed/forest.pak",
		RunE: func(verb *cobra.Command, args []string) error {
			v := verify.New(&a.Driver)
			var err error
			switch changed := verb.Flags().Changed; {
			case isRebuild:
				return verify.Serve(verb.Context(), &a.Driver)
			case changed(manifestFlag) && manifest == "" || changed("keep") && keep == "":
				return usageError(verb, "a flag has an empty path")
			case manifest == "" && changed("shipped"):
				return usageError(verb, "--shipped goes with --manifest")
			case manifest != "" && keep != "":
				return usageError(verb, "--keep does not go with --manifest, which has no bytes to compare")
			case changed("shipped"): // A shell's pattern gives the flag one file, and leaves the rest.
				err = v.Shipped(verb.Context(), manifest, slices.Concat(shipped, args))
			case manifest != "":
				err = v.Manifest(verb.Context(), manifest, args)
			case len(args) == 0:
				return usageError(verb, "there is no label or manifest to verify")
			default:
				err = v.Twice(verb.Context(), args, keep)
			}
			if err != nil {
				return err
			}
			console.Warnings(v.Result.Warnings)
			if len(v.Errors) > 0 {
				return a.finish(v.Result, "", v.Errors...)
			}
			return a.finish(v.Result, v.Verdict+"\n")
		},
	}
	verb.Flags().StringVar(&manifest, manifestFlag, "", "rebuild what this `FILE` describes, and compare")
	verb.Flags().StringArrayVar(&shipped, "shipped", nil, "build nothing, and check that this `FILE`, signed or not, is an output in the manifest")
	verb.Flags().StringVar(&keep, "keep", "", "copy both versions of each file that differs into `DIR`")
	verb.Flags().BoolVar(&isRebuild, verify.RebuildFlag, false, "")
	_ = verb.Flags().MarkHidden(verify.RebuildFlag)
	return verb
}
