package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/ledger"
	"github.com/abuild/abuild/internal/progress"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/sandbox"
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
		Annotations: failsInJSON,
		RunE: func(verb *cobra.Command, args []string) error {
			v := &verification{app: a, verb: verb}
			var err error
			switch changed := verb.Flags().Changed; {
			case isRebuild:
				return a.serveRebuild(verb)
			case changed(manifestFlag) && manifest == "" || changed("keep") && keep == "":
				return usageError(verb, "a flag has an empty path")
			case manifest == "" && changed("shipped"):
				return usageError(verb, "--shipped goes with --manifest")
			case manifest != "" && keep != "":
				return usageError(verb, "--keep does not go with --manifest, which has no bytes to compare")
			case changed("shipped"): // A shell's pattern gives the flag one file, and leaves the rest.
				err = v.checkShipped(manifest, slices.Concat(shipped, args))
			case manifest != "":
				err = v.checkManifest(manifest, args)
			case len(args) == 0:
				return usageError(verb, "there is no label or manifest to verify")
			default:
				err = v.buildTwice(args, keep)
			}
			if err != nil {
				return err
			}
			return v.print()
		},
	}
	verb.Flags().StringVar(&manifest, manifestFlag, "", "rebuild what this `FILE` describes, and compare")
	verb.Flags().StringArrayVar(&shipped, "shipped", nil, "build nothing, and check that this `FILE`, signed or not, is an output in the manifest")
	verb.Flags().StringVar(&keep, "keep", "", "copy both versions of each file that differs into `DIR`")
	verb.Flags().BoolVar(&isRebuild, rebuildFlag, false, "")
	_ = verb.Flags().MarkHidden(rebuildFlag)
	return verb
}

// verification is one run of the verb.
type verification struct {
	*app
	verb    *cobra.Command
	result  verifyResult
	verdict string // what to say if all is well
}

type verifyResult struct {
	OK          bool            `json:"ok"`
	Builds      []conditions    `json:"builds"`
	Actions     int             `json:"actions"`
	Differences []difference    `json:"differences"`
	Changes     []ledger.Change `json:"changes"`
	Shipped     []shippedFile   `json:"shipped,omitempty"`
	Errors      diag.List       `json:"errors"`
	Warnings    diag.List       `json:"warnings"`
}

func (v *verification) fail(m *diag.Message) { v.result.Errors = append(v.result.Errors, m) }
func (v *verification) warn(m *diag.Message) { v.result.Warnings = append(v.result.Warnings, m) }

// say tells of progress, beside the builds' own.
func (v *verification) say(text string) {
	if !v.json {
		fmt.Fprintln(os.Stderr, text)
	}
}

// open finds the workspace. Only the command line can choose a weaker sandbox.
func (v *verification) open() (*workspace, error) {
	w, err := v.openWorkspace(v.verb)
	if !v.verb.Flags().Changed("sandbox") {
		v.sandbox = sandboxFlag(sandbox.Strict)
	} else if sandbox.Mode(v.sandbox) != sandbox.Strict {
		v.warn(diag.Errorf("", "without the strict sandbox, commands may have read files of this machine that another lacks"))
	}
	return w, err
}

// rebuild runs one build, and returns no ledger if that failed.
func (v *verification) rebuild(build func(context.Context) (*rebuildAnswer, error)) (*ledger.Ledger, error) {
	answer, err := build(v.verb.Context())
	if err != nil {
		return nil, err
	}
	if v.result.Builds = append(v.result.Builds, answer.Conditions); len(v.result.Builds) == 1 {
		v.result.Warnings = append(v.result.Warnings, answer.Warnings...)
	}
	if v.result.Errors = append(v.result.Errors, answer.Errors...); len(answer.Errors) > 0 {
		return nil, nil
	}
	v.result.Actions = len(answer.Ledger.Actions)
	return answer.Ledger, nil
}

func (v *verification) buildTwice(labels []string, keep string) error {
	w, err := v.open()
	if err != nil {
		return err
	}
	request, err := v.request(w, labels)
	if err != nil {
		return err
	}
	b, err := v.newRebuilder(w, request)
	if err != nil {
		return err
	}
	defer b.close()
	v.say("Building from nothing")
	first, err := v.rebuild(b.first)
	if first == nil {
		return err
	}
	if len(first.Actions) == 0 {
		return diag.Errorf("", "no action makes %s, so there is nothing to verify", strings.Join(labels, " ")).
			WithFix("name a target, such as a pak; a manifest goes after --manifest, and `abuild pak verify` checks a pak's file")
	}
	v.say("Building again, in another folder and under other conditions")
	second, err := v.rebuild(b.second)
	if err != nil {
		return err
	} else if second == nil {
		m := v.result.Errors[0]
		m.Notes = append(m.Notes, "the first build passed. This is the second, in another folder, with "+v.result.Builds[1].String())
		return nil
	}
	v.verdict = fmt.Sprintf("Reproducible: %s and %s were the same in both builds\n  first:  %v\n  second: %v",
		units.Count(len(first.Actions), "action"), units.Count(len(first.Outputs), "output"), v.result.Builds[0], v.result.Builds[1])
	return v.compare(first, second, keep)
}

func (v *verification) print() (err error) {
	r := &v.result
	r.OK = len(r.Errors) == 0
	printMessages("warning: ", r.Warnings)
	printMessages("", r.Errors)
	if v.json {
		r.Builds, r.Differences, r.Changes = append([]conditions{}, r.Builds...), append([]difference{}, r.Differences...), append([]ledger.Change{}, r.Changes...)
		r.Errors, r.Warnings = append(diag.List{}, r.Errors...), append(diag.List{}, r.Warnings...)
		err = printJSON(r)
	} else if r.OK {
		_, err = fmt.Println(progress.Printable(v.verdict))
	}
	if !r.OK {
		return errReported
	}
	return err
}
