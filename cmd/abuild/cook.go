package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/cmd/abuild/internal/lone"
	"github.com/abuild/abuild/internal/diag"
)

func (a *app) cookVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "cook",
		Short: "Run one cooker on one file, with no workspace",
		Args:  cobra.ArbitraryArgs,
		// The flags are those of the kind that was meant.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(verb *cobra.Command, args []string) error {
			m := diag.Errorf("", "cook needs a kind of asset").WithFix("try `abuild cook texture IN -o OUT.ktx2`")
			if len(args) > 0 {
				m.Text = fmt.Sprintf("cook has no kind of asset %q", args[0])
				m = m.Suggest(args[0], verbNames(verb))
			}
			return diag.WrongCall(m)
		},
	}
	verb.AddCommand(a.cookTextureVerb(), a.cookModelVerb(), a.cookAudioVerb())
	return verb
}

// withCook gives a verb of cook its output and its work. Each other flag of the verb
// is an attribute of the rule.
func (a *app) withCook(verb *cobra.Command, outputs string, cook func(*lone.Job, context.Context, *driver.Driver) error) *cobra.Command {
	verb.Args = withUsage(cobra.ExactArgs(1))
	output := verb.Flags().StringP("output", "o", "", "the `FILE` to write: "+outputs)
	verb.RunE = func(verb *cobra.Command, args []string) (err error) {
		job := &lone.Job{Input: args[0], Output: *output, Attributes: map[string]any{}}
		verb.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Changed && f.Name != "output" && f.Name != "help" && err == nil {
				job.Attributes[strings.ReplaceAll(f.Name, "-", "_")], err = attributeOf(f)
			}
		})
		if err != nil {
			return err
		}
		err = cook(job, verb.Context(), &a.Driver)
		if console.Warnings(job.Warnings); err != nil {
			return err
		}
		written, err := os.Stat(job.Output)
		if err != nil {
			return err
		}
		return a.finish(fields{"path": job.Output, "size": written.Size(), "warnings": list(job.Warnings)}, "")
	}
	return verb
}

// attributeOf returns a flag's value. Three that are typed as text take a bool, a
// number or a list of numbers.
func attributeOf(f *pflag.Flag) (any, error) {
	text := f.Value.String()
	if f.Value.Type() == "string" && !slices.Contains([]string{"lods", "loop", "normalize"}, f.Name) {
		return text, nil
	} else if word := strings.ToLower(text); word == "true" || word == "false" {
		return word == "true", nil
	}
	var numbers []float64
	for word := range strings.SplitSeq(strings.Trim(text, "[]()"), ",") {
		n, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, diag.WrongCall(diag.Errorf("", "--%s has %q, which is not a number", f.Name, word).WithFix("`--help` says what it takes"))
		}
		numbers = append(numbers, n)
	}
	if isShare := f.Name == "lods" && numbers[0] != math.Trunc(numbers[0]); isShare || len(numbers) > 1 {
		return numbers, nil
	}
	return numbers[0], nil
}
