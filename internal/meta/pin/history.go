package pin

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// guidAges returns, for each .meta file whose guid line is committed as it stands, the
// place in Git's history of the last commit to that line, from 1. With no Git it is empty.
func guidAges(ctx context.Context, root string, items []*item) map[string]int {
	ages := map[string]int{}
	var paths strings.Builder
	for _, it := range items {
		if it.sidecar != "" && !strings.ContainsAny(it.sidecar, "\r\n") {
			paths.WriteString(it.sidecar + "\n")
		}
	}
	if paths.Len() == 0 {
		return ages
	}
	git := func(input string, args ...string) []string {
		changesToGUIDs := []string{"-G^guid:", "--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color"}
		cmd := exec.CommandContext(ctx, "git", slices.Concat(args[:1], changesToGUIDs, args[1:])...)
		cmd.Dir, cmd.Stdin = root, strings.NewReader(input)
		cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")
		if input != "" {
			cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1")
		}
		out, err := cmd.Output()
		if err != nil {
			return nil
		}
		return strings.Split(norm.NFC.String(string(out)), "\x00")
	}
	// No path starts with a slash, so one stands for a commit.
	commit, byName := 0, map[string]int{}
	for _, word := range git("HEAD\n--\n"+paths.String(), "log", "--stdin", "--reverse", "--date-order", "--root", "--no-follow", "--no-show-signature", "--format=tformat:/") {
		if word = strings.TrimPrefix(word, "\n"); word == "/" {
			commit++
		} else {
			byName[word] = commit
		}
	}
	for _, edited := range git("", "diff", "HEAD", "--", "*.meta") {
		delete(byName, edited)
	}
	for _, it := range items {
		if age := byName[norm.NFC.String(it.sidecar)]; age != 0 && it.sidecar != "" {
			ages[it.sidecar] = age
		}
	}
	return ages
}
