package batch

import (
	"strings"
	"testing"
)

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		`out\a-1.txt`: `out\a-1.txt`,
		"":            `""`,
		"a b&c":       `"a b&c"`,
		"a+b=c":       `"a+b=c"`,
		"100%":        `"100%%"`,
		"\u212a":      "\"\u212a\"", // Its lower case is k.
		`a \"b\`:      `"a \\""b\\"`,
		"^!":          `"` + caret + bang + `"`,
	} {
		if got, err := Quote(text); got != want || err != nil {
			t.Errorf("%q became %s, %v; want %s", text, got, err, want)
		}
	}
	if word, err := Quote("a\nexit"); err == nil {
		t.Errorf("a line end became %q", word)
	}
}

// In what is wanted, ? is a check of the status, ¿ one in a block, and ~ its reset.
var scripts = []struct{ script, want string }{
	{"a\r\n\r\nrem (\r\n:label\r\nb", "a\n?\nrem (\n:label\nb\n?"},
	{"echo (\necho \"^\nb ^\n(c", "echo (\n?echo \"^\n?b ^\n(c\n?"},
	{"if exist a (\nb\n) else (\nc 2>&1\nd)\ne", "if exist a (\nb\n¿) else (\nc 2>&1\n¿d)\n?e\n?"},
	{"for %%f in (\na\nb\n) do (\nc\n)", "for %%f in (\na\nb\n) do (\nc\n¿)\n?"},
	{"(\na\nb\n) | sort", "(\na\nb\n) | sort\n?"},
	{"a || echo no\nb || c\nd || exit /b", "a || echo no\n~b || c\n?d || exit /b\n?"},
	{"<nul set /p=a>b\nsetlocal own", "<nul set /p=a>b\n~setlocal own\n?"},
	{"robocopy a b\n\nif %ERRORLEVEL% geq 8 exit 1\nc", "robocopy a b\n\nif %ERRORLEVEL% geq 8 exit 1\n~c\n?"},
	{"for %f in (a) do x %f %~nf %foo% %g %1", "for %%f in (a) do x %%f %%~nf %foo% %g %1\n?"},
	{"echo 100% of %A% (5%)>a\necho 5%\necho %my-1% %~dp0 %!x!% a", "echo 100%% of %A% (5%%)>a\n?echo 5%%\n?echo %my-1% %~dp0 %!x!% a\n?"},
	{"echo 森 %森% 森", "echo %ABUILD_TEXT_0% %森% %ABUILD_TEXT_0%\n?"},
	{`echo hi! "` + bang + caret + `"`, "echo hi! \"!^\"\n?"},
	{`echo !X! "` + bang + caret + `"`, "echo !X! \"!ABUILD_BANG!!ABUILD_CARET!\"\n?"},
	{"own a\nx.CMD %1\ncall x.bat || goto end", "call " + pathOf(2) + "\n?call " + pathOf(3) + " %*\n?call x.bat || goto end\n?"},
}

func TestScript(t *testing.T) {
	marks := strings.NewReplacer(checkStatus, "?", checkInBlock, "¿", resetStatus, "~")
	for _, c := range scripts {
		f, err := Script(c.script, nil, []string{"own"})
		if err != nil {
			t.Errorf("%q: %v", c.script, err)
		} else if got := marks.Replace(f.texts[1]); got != c.want {
			t.Errorf("%q became\n%q, want\n%q", c.script, got, c.want)
		}
	}
}

func TestCallGoesOnlyWhereItWouldChangeAName(t *testing.T) {
	f, err := Script("call a.bat b\ncall a.bat \"100%%\"", nil, nil)
	if err != nil || f.texts[2] != "call a.bat b\n" || f.texts[3] != "a.bat \"100%%\"\n" {
		t.Errorf("got %+v, %v", f, err)
	}
}

func FuzzScript(f *testing.F) {
	for _, c := range scripts {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		var texts []string
		for _, s := range split(script) {
			texts = append(texts, s.String())
		}
		if got := strings.Join(texts, "\n"); got != strings.ReplaceAll(script, "\r\n", "\n") {
			t.Errorf("its statements are %q", texts)
		}
		_, _ = Script(script, nil, nil)
		// No word may open, close or continue a statement, or turn on late expansion.
		if word, err := Quote(script); err == nil && length(word) < maxLine/2 {
			files, err := Script("if a==a (\nb "+word+"\n)", nil, nil)
			if err != nil || files.delayed || len(split(files.texts[len(files.texts)-1])[0]) < 3 {
				t.Errorf("the word %s gave %+v, %v", word, files, err)
			}
		}
	})
}
