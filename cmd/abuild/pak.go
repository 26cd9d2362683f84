package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/pak"
)

const entryNameHelp = "NAME is an entry's name, its ID, or guid: and its GUID."

func (a *app) pakVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "pak",
		Short: "List, extract, verify, compare, patch and sign pak files",
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			verbs := subverbs(cmd)
			m := diag.Errorf("", "abuild pak needs a verb").WithFix("use one of: %s", strings.Join(verbs, ", "))
			if len(args) > 0 {
				m.Text = fmt.Sprintf("abuild pak has no verb %q", args[0])
				m = m.Suggest(args[0], verbs)
			}
			return wrongCall{m}
		},
	}
	verb.AddCommand(a.pakLsVerb(), pakCatVerb(), a.pakExtractVerb(), a.pakVerifyVerb())
	verb.AddCommand(a.pakDiffVerb(), a.pakPatchVerb(), a.pakKeygenVerb(), a.pakPubkeyVerb(), a.pakSignVerb())
	for _, c := range append(verb.Commands(), verb) {
		c.Annotations = failsInJSON
	}
	return verb
}

func pakCatVerb() *cobra.Command {
	var patches []string
	verb := &cobra.Command{
		Use:   "cat PAK NAME",
		Short: "Print an entry's bytes, decompressed",
		Long:  "Print an entry's bytes, decompressed.\n" + entryNameHelp,
		Args:  withUsage(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withPak(args[0], patches, func(r openPak) error {
				e, err := findEntry(r.Reader, args[1])
				if err != nil {
					return err
				}
				return r.Copy(cmd.Context(), os.Stdout, e)
			})
		},
	}
	return withPatchFlag(verb, &patches, "PAK")
}

// withUsage makes a wrong number of arguments show the right call.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return usageError(cmd, "wrong number of arguments")
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, text string) error {
	return wrongCall{diag.Errorf("", "%s", text).WithFix("usage: %s %s", cmd.Parent().CommandPath(), cmd.Use)}
}

// findEntry looks up what a user typed. A name comes first, since one could
// look like an ID.
func findEntry(r *pak.Reader, typed string) (pak.Entry, error) {
	for _, name := range []string{typed, norm.NFC.String(typed)} {
		e, err := r.Find(pak.IDOf(name))
		if !errors.Is(err, pak.ErrNotFound) && (e.Name == "" || e.Name == name) {
			return e, err
		}
	}
	e, err := pak.Entry{}, pak.ErrNotFound
	if guid, notGUID := pak.ParseGUID(strings.TrimPrefix(typed, "guid:")); notGUID == nil {
		e, err = r.FindGUID(guid)
	} else if id, notID := strconv.ParseUint(typed, 16, 64); notID == nil && len(typed) == 16 {
		e, err = r.Find(pak.ID(id))
	}
	if errors.Is(err, pak.ErrNotFound) {
		err = noEntry(r, typed)
	}
	return e, err
}

func noEntry(r *pak.Reader, typed string) error {
	entries, err := r.Entries()
	if err != nil {
		return err
	}
	m := diag.Errorf("", "no entry %s", printable(typed))
	var names, partial []string
	for _, e := range entries {
		for _, ref := range e.References {
			if ref.Name == typed && typed != "" {
				return m.WithFix("%s refers to it, and leaves it to another pak", printable(e.String()))
			}
		}
		if strings.HasSuffix(e.Name, "/"+typed) || strings.HasPrefix(e.Name, typed+"#") {
			partial = append(partial, printable(e.Name))
		}
		if e.Name != "" {
			names = append(names, printable(e.Name))
		}
	}
	if len(partial) > 0 {
		return m.WithFix("did you mean %s?", strings.Join(partial[:min(len(partial), 3)], " or "))
	}
	return m.WithFix("`abuild pak ls` lists the entries").Suggest(typed, names)
}

// printable quotes text from a pak that would break a line or steer a terminal.
func printable(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
