package main

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/codec"
)

// internal/release reads this line, and holds it to the tags.
const sourceVersion = "1.0.0"

// version is what abuild calls itself, and what the version in abuild.toml must be.
var version = func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return versionOf(info.Main.Version)
	}
	return sourceVersion
}()

// versionOf prefers the version that Go took from a tag, which tells a later commit
// or an edited checkout from the release before it. Go has none for a plain folder,
// and makes one up from v0.0.0 where no commit is tagged.
func versionOf(module string) string {
	if tagged, ok := strings.CutPrefix(module, "v"); ok && !strings.HasPrefix(tagged, "0.0.0-") {
		return tagged
	}
	return sourceVersion
}

func (a *app) versionVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print abuild's version",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			return a.finish(fields{"version": version, "go": runtime.Version(), "vector": codec.Vector}, "abuild "+version+"\n")
		},
	}
}
