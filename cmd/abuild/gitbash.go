package main

import (
	"slices"
	"strings"
)

// withoutGitBash gives labels back the slash that Git Bash takes from them on the way to
// a Windows program: it reads //levels:forest as a switch, and passes /levels:forest.
//
// In that shell a path that starts with a slash has by now been given its drive, so all
// that start with one are labels. Elsewhere, only those that cannot be paths are.
func withoutGitBash(args []string, getenv func(string) string) []string {
	converted := getenv("MSYSTEM") != "" && getenv("MSYS_NO_PATHCONV") == "" && getenv("MSYS2_ARG_CONV_EXCL") == ""
	args = slices.Clone(args)
	for i, arg := range args {
		flag, value := "", arg
		if at := strings.IndexByte(arg, '='); at > 0 && strings.HasPrefix(arg, "--") {
			flag, value = arg[:at+1], arg[at+1:]
		}
		rest, rooted := strings.CutPrefix(value, "/")
		if rooted && !strings.HasPrefix(rest, "/") &&
			(strings.Contains(rest, ":") || strings.HasSuffix(rest, "...") || converted && !strings.ContainsAny(rest, `/\`)) {
			args[i] = flag + "/" + value
		}
	}
	return args
}
