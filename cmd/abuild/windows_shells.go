package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// asTypedOnWindows undoes what that system's shells do to a command line.
func asTypedOnWindows(args []string, getenv func(string) string) []string {
	args = withoutGitBash(args, getenv)
	for i, arg := range args {
		if arg == "/?" {
			args[i] = "--help"
		}
		// Tab ends a folder with a backslash, and in "My Art\" that escapes the closing quote.
		if folder, ok := strings.CutSuffix(arg, `"`); ok && !strings.Contains(folder, `"`) {
			args[i] = folder + `\`
		}
	}
	return args
}

// expandWildcards has a verb that takes many files do what cmd.exe and PowerShell leave
// to a program. The names that `pak extract` takes are not files.
func expandWildcards(verb *cobra.Command) {
	run := verb.RunE
	if run == nil || !strings.Contains(verb.Use, "...") || verb.Name() == "extract" {
		return
	}
	verb.RunE = func(verb *cobra.Command, args []string) error {
		var expanded []string
		for _, arg := range args {
			expanded = append(expanded, matching(arg)...)
		}
		return run(verb, expanded)
	}
}

// matching returns the files that a word matches, less hidden ones, or else the word.
func matching(word string) []string {
	if !strings.ContainsAny(word, "*?") || strings.HasPrefix(word, "//") {
		return []string{word}
	}
	files, _ := filepath.Glob(strings.ReplaceAll(word, "[", "[[]"))
	files = slices.DeleteFunc(files, func(name string) bool { return filepath.Base(name)[0] == '.' && filepath.Base(word)[0] != '.' })
	if len(files) == 0 {
		return []string{word}
	}
	return files
}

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
