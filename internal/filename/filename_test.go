package filename

import (
	"strings"
	"testing"
)

func TestWhatWindowsCannotHold(t *testing.T) {
	for path, want := range map[string]string{
		"art/aux.png":    `"aux" is the name of a device`,
		"CON/a.png":      `"CON" is the name of a device`,
		"nul":            `"nul" is the name of a device`,
		"Com1 .tar.gz":   `"Com1" is the name of a device`,
		"lpt².txt":       `"lpt²" is the name of a device`,
		"conout$":        `"conout$" is the name of a device`,
		"notes./a":       `"notes." ends with a dot or a space`,
		"a.png ":         `"a.png " ends with a dot or a space`,
		"12:30.wav":      `no name may have ":" in it`,
		"why?.png":       `no name may have "?" in it`,
		"a\tb":           `no name may have "\t" in it`,
		`a\b`:            `no name may have "\\" in it`,
		"console.png":    "",
		"com.png":        "",
		"com10":          "",
		"a.aux":          "",
		".aux/ a/../木 #": "",
	} {
		if got := NotOnWindows(path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestFold(t *testing.T) {
	if Fold("Art/\u00c9t\u00c9.PNG") != Fold("art/e\u0301t\u00e9.png") || Fold("ΟΔΟΣ") != Fold("οδος") {
		t.Error("names that a disk confuses fold apart")
	}
	if Fold("e.png") == Fold("é.png") {
		t.Error("an accent is lost")
	}
}

func TestLiteralOnWindows(t *testing.T) {
	long := strings.Repeat("x", 250)
	for path, want := range map[string]string{
		`C:\game\a.png`:          `C:\game\a.png`,
		`C:\game\..\a.png`:       `C:\game\..\a.png`,
		`C:\game\\art/./aux.png`: `\\?\C:\game\art\aux.png`,
		`C:\game\..\..\a.png.`:   `\\?\C:\a.png.`,
		`C:\` + long + `\`:       `\\?\C:\` + long,
		`\\nas\art\..\con\a.png`: `\\?\UNC\nas\art\con\a.png`,
		`\\?\C:\game\aux.png`:    `\\?\C:\game\aux.png`,
		`\\.\pipe\nul`:           `\\.\pipe\nul`,
		`NUL`:                    `NUL`,
	} {
		if got := literalOnWindows(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
