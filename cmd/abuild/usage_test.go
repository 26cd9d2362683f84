package main

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryVerbsHelpReadsAlike(t *testing.T) {
	goType := regexp.MustCompile(`(?m)^ +(-\w, )?--[\w-]+ (string|int|float)\w*  `)
	eachVerb((&app{}).verbs(), func(name string, verb *cobra.Command) {
		verb.InitDefaultHelpFlag()
		help := verb.UsageString()
		if flag := goType.FindString(help); flag != "" {
			t.Errorf("%s: %q does not say what its value is", name, flag)
		}
		if len(verb.Commands()) == 0 && verb.Example == "" && name != "version" && name != "completion" {
			t.Errorf("%s has no example", name)
		}
		for _, flag := range regexp.MustCompile(` --([\w-]+)`).FindAllStringSubmatch(verb.Example, -1) {
			if !strings.Contains(strings.Replace(help, verb.Example, "", 1), flag[0]+" ") {
				t.Errorf("%s: its example has%s, which its help does not list", name, flag[0])
			}
		}
	})
}

func TestEveryVerbFailsInJSON(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	eachVerb((&app{}).verbs(), func(name string, _ *cobra.Command) {
		for _, args := range []string{"--no-such-flag", "none.png -o out.ktx2", "none none none"} {
			cmd := exec.Command("abuild", strings.Fields(name+" "+args+" --json --cache-dir=cache")...)
			cmd.Dir = dir
			printed, _ := cmd.Output()
			var result printedBuild
			status := cmd.ProcessState.ExitCode()
			if err := json.Unmarshal(printed, &result); err != nil || result.OK || len(result.Errors) == 0 ||
				status != exitWrongCall && (status != exitFailed || args == "--no-such-flag") {
				t.Errorf("%v: status %d, with\n%s", cmd.Args, status, printed)
			}
		}
	})
}
