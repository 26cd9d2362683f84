package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

func newTabTrial(t *testing.T) *trial {
	w := newTrial(t, `
-- levels/ASSETS --
[filegroup(name = name) for name in ["forest", "big map", "it's $(touch ran) & more!", "icon@2x", "a=b:c", "né"]]
pak(name = "sounds", assets = ["my voice.txt"])
-- levels/my voice.txt --
-- my art/trees/ASSETS --
filegroup(name = "oak")
-- notes.md --
`)
	w.build("//levels:sounds")
	w.write("../.local/share/fish/generated_completions/none", "") // Or fish would read every manual page.
	w.env = []string{"HOME=" + w.dir, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_CACHE_HOME=", "LC_ALL=C.UTF-8", "TERM=xterm"}
	return w
}

// tabCases are keys, and the words that abuild would then get. X shows whether a space followed.
var tabCases = []struct{ keys, want string }{
	{"wat\tX", "watch|X"},
	{"//levels:fo\tX", "//levels:forest|X"},
	{"build //lev\tfo\t", "build|//levels:forest"},
	{"//my\tt\t", "//my art/trees:oak"},
	{"//levels:bi\tX", "//levels:big map|X"},
	{`//levels:big\ m` + "\t", "//levels:big map"},
	{"'//levels:big m\t", "//levels:big map"},
	{"//levels:it\t", "//levels:it's $(touch ran) & more!"},
	{"'//levels:it\t", "//levels:it's $(touch ran) & more!"},
	{"\"//levels:it\t", "//levels:it's $(touch ran) & more!"},
	{"//levels:icon@\t", "//levels:icon@2x"},
	{"//levels:a=b:\t", "//levels:a=b:c"},
	{"//levels:n\t", "//levels:né"},
	{"--platform=ios,li\t", "--platform=ios,linux"},
	{"--platform li\t", "--platform|linux"},
	{"-C my\\ art/trees :o\t", "-C|my art/trees|:oak"},
	{"pak cat abuild-out/linux/levels/sounds.pak \t", "pak|cat|abuild-out/linux/levels/sounds.pak|levels/my voice.txt"},
	{"pak ls not\t", "pak|ls|notes.md"},
	{"--config not\t", "--config|not"},
	// Control-U drops the line, so only the Tab could have run the command.
	{"build $(touch ran) //levels:fo\t\x15abuild gone", "gone"},
}

func TestTabInRealShells(t *testing.T) {
	const posixShow = `show() { shift; local IFS='|'; printf '%s\n' "$*" >>../shown; }; `
	for shell, c := range map[string]struct{ flags, setup string }{
		"bash": {"--norc --noprofile -i", posixShow + `eval "$(abuild completion bash)"`},
		"zsh":  {"-f -i", posixShow + `bindkey -e; unsetopt automenu; autoload compinit; compinit -u -D; source <(abuild completion zsh)`},
		"fish": {"--no-config -i", `function show; string join -- '|' $argv[2..] >>../shown; end; abuild completion fish | source`},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			program := testenv.Program(t, shell)
			w := newTabTrial(t)
			w.program = program
			w.write("../shown", "")
			master, terminal := w.newTerminal(200)
			cmd, screen := w.command(strings.Fields(c.flags)...), &lockedBuffer{}
			cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			w.must(cmd.Start())
			terminal.Close()
			go func() { _, _ = io.Copy(screen, master) }()
			defer func() {
				if _, _ = cmd.Process.Kill(), cmd.Wait(); t.Failed() {
					t.Logf("the terminal got %q", screen.String())
				}
			}()

			lines := 0
			enter := func(keys string) string {
				_, err := master.WriteString(keys + "\r")
				w.must(err)
				lines++
				w.eventually("the shell to take "+keys, func() bool { return strings.Count(w.read("../shown"), "\n") == lines })
				return strings.Split(w.read("../shown"), "\n")[lines-1]
			}
			enter(c.setup + "; show abuild ready")
			for _, c := range tabCases {
				// Control-A goes to the start of the line.
				if got := enter("abuild " + c.keys + "\x01show "); got != c.want {
					t.Errorf("%q gave %q, want %q", c.keys, got, c.want)
				}
			}
			if _, err := os.Stat(w.path("ran")); err == nil {
				t.Error("text was run as a command")
			}
		})
	}
}

func TestTabInPowerShell(t *testing.T) {
	program := testenv.Program(t, "pwsh")
	w := newTabTrial(t)
	cases := []struct{ typed, want string }{
		{"wat", "watch"},
		{"//levels:fo", "//levels:forest"},
		{"//levels:bi", "//levels:big map"},
		{"'//levels:big m", "//levels:big map"},
		{"//levels:it", "//levels:it's $(touch ran) & more!"},
		{"//levels:n", "//levels:né"},
		{"--platform=li", "--platform=linux"},
		{"--platform=ios,li", "--platform=ios,linux"},
		{"--platform ios,li", "--platform|ios,linux"},
		{"-C 'my art/trees' :o", "-C|my art/trees|:oak"},
		{"pak cat abuild-out/linux/levels/sounds.pak ", "pak|cat|abuild-out/linux/levels/sounds.pak|levels/my voice.txt"},
		{"pak ls not", "pak|ls|./notes.md"},
	}
	var typed, want []string
	for _, c := range cases {
		typed, want = append(typed, "abuild "+c.typed), append(want, c.want)
	}
	w.write("../typed", strings.Join(typed, "\n"))
	w.write("../show", "#!/bin/sh\nshift; IFS='|'; printf '%s\\n' \"$*\"")
	w.write("../tab.ps1", `abuild completion powershell | Out-String | Invoke-Expression
$null = TabExpansion2 'abuild build $(touch ran) //levels:fo'
foreach ($line in Get-Content ../typed) {
    $r = TabExpansion2 $line
    Invoke-Expression ('../show ' + $line.Remove($r.ReplacementIndex, $r.ReplacementLength).Insert($r.ReplacementIndex, $r.CompletionMatches[0].CompletionText))
}`)
	cmd := exec.CommandContext(t.Context(), program, "-NoProfile", "-NonInteractive", "-File", "../tab.ps1")
	cmd.Dir, cmd.Env = w.path(""), slices.Concat(os.Environ(), w.env, []string{"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"})
	out, err := cmd.CombinedOutput()
	if got := strings.TrimSpace(string(out)); err != nil || got != strings.Join(want, "\n") {
		t.Errorf("%v: got\n%s\nwant\n%s", err, got, strings.Join(want, "\n"))
	}
	if _, err := os.Stat(w.path("ran")); err == nil {
		t.Error("text was run as a command")
	}
}

func TestHelpFitsATerminal(t *testing.T) {
	w := newTrial(t, "")
	w.env = []string{"TERM=xterm", "NO_COLOR="}
	sent, ended := w.onTerminal(72, "help", "texture")
	ended()
	if !strings.Contains(sent.String(), "\x1b[1mmax_size\x1b[0m") {
		t.Errorf("the names are not bold in %q", sent.String())
	}
	for line := range strings.SplitSeq(colorCodes.ReplaceAllString(sent.String(), ""), "\r\n") {
		if len(line) > 72 {
			t.Errorf("this line is too long: %q", line)
		}
	}
}
