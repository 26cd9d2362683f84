package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/watching"
)

func (a *app) watchVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "watch LABEL...",
		Short:   "Build again on every save, and tell running games",
		Example: "  abuild watch //levels:forest\n  abuild watch //levels:forest --platform=android --listen=0.0.0.0",
	}
	poll := verb.Flags().Bool("poll", false, "look at the files in turn, for a disk that gives no events")
	listen := verb.Flags().String("listen", "", "take games at `[HOST][:PORT]`, or none with off (default: this machine's only)")
	verb.RunE = func(verb *cobra.Command, labels []string) error {
		if len(labels) == 0 {
			return errNoLabel
		}
		o := watching.Options{Labels: labels, Poll: *poll, Print: a.printBuild}
		if verb.Flags().Changed("listen") {
			o.Listen = listen
		}
		return cmp.Or(watching.Run(verb.Context(), &a.Driver, o), errReported)
	}
	return verb
}
