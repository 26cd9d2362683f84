// Package batch writes batch files for cmd.exe. [Quote] keeps a text one word, and
// [Script] and [Call] give the files that run a script or another batch file. It does the
// same on every system.
package batch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// maxLine is the most UTF-16 units that cmd.exe takes in one statement.
const maxLine = 8191

// How these two are written turns on whether the script uses !NAME!, so Quote leaves
// variables in their places.
const (
	bang  = "%ABUILD_BANG%"
	caret = "%ABUILD_CARET%"
)

// folderVariable holds where the files are, since a script may change folder.
const folderVariable = "ABUILD_SCRIPTS"

// Quote returns a text as one word of a [Script], which a program gets unchanged.
func Quote(text string) (string, error) {
	if strings.ContainsAny(text, "\x00\r\n\x1a") {
		return "", fmt.Errorf("no word of a batch file can hold %q", text)
	}
	if text != "" && strings.Trim(strings.ToLower(text), `abcdefghijklmnopqrstuvwxyz0123456789._-\/:`) == "" && isASCII(text) {
		return text, nil
	}
	// Programs take backslashes before a quote in pairs, and cmd.exe counts the quotes.
	text = patterns().beforeQuote.ReplaceAllString(text, "$1$1$2$2")
	return `"` + strings.NewReplacer("%", "%%", "!", bang, "^", caret).Replace(text) + `"`, nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}

// IsFile reports whether a path's name is that of a batch file.
func IsFile(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".bat" || ext == ".cmd"
}

// IsBuiltIn reports whether cmd.exe has a command of its own by this name, which no
// program can take the place of.
func IsBuiltIn(name string) bool {
	return slices.Contains(strings.Fields(`assoc break call cd chdir cls color copy date del dir echo erase exit md mkdir
		mklink move path pause popd pushd rd ren rename rmdir set start time title type ver vol`), strings.ToLower(name))
}

var patterns = sync.OnceValue(func() (p struct{ beforeQuote, delayed, token, loop, shortLoop, argument, call, handled, local *regexp.Regexp }) {
	p.beforeQuote = regexp.MustCompile(`(\\*)("|$)`)
	p.delayed = regexp.MustCompile(`![\pL_%][^\s!":]*(:[^!\n]*)?!`)
	p.token = regexp.MustCompile(`%%|%[*0-9]|%[\pL_][\pL\pN_()]*(?::[^%\s]*)?%|%(?:~[fdpnxsatz]*)?[a-zA-Z]|%[\s>"|&).,]?|[^\x00-\x7f]+`)
	p.loop = regexp.MustCompile(`(?is)^(\s*@?for\s+%%?[a-z]\s+in\s*\()((?:"[^"]*"|[^")])*)(\).*)$`)
	p.shortLoop = regexp.MustCompile(`(?i)\bfor\s[^%\n]*%([a-z])\s+in\b`)
	p.argument = regexp.MustCompile(`%(~[a-z]*)?[1-9*]`)
	p.call = regexp.MustCompile(`(?i)^\s*@?call\s+([^:\s](?:"[^"]*"|[^&|])*)$`)
	// `set /p` is how to write no line end, and fails for want of input.
	p.handled = regexp.MustCompile(`(?i)\|\|\s*@?(\(|(echo|rem|set|cd|ver|if)\b)|\bset\s*/p\b`)
	// These would mean something else in another file.
	p.local = regexp.MustCompile(`(?i)(^|[\s@(&|])(goto\b|call\s+:|exit\s*/b\b|setlocal\b|endlocal\b|shift\b)`)
	return p
})

// Files are batch files and the variables that they need.
type Files struct {
	// texts are by number. The first is the one to start.
	texts   []string
	env     []string
	delayed bool
}

// Call returns files that run a batch file with arguments.
func Call(file string, args []string) (*Files, error) {
	word, err := Quote(file)
	if err != nil {
		return nil, err
	}
	f := &Files{texts: []string{""}}
	return f, f.start(word, args)
}

// Script returns files that run a script, which ends at its first statement that fails.
// Names are those by which it may start batch files without their extensions.
func Script(script string, args, names []string) (*Files, error) {
	if strings.ContainsAny(script, "\x00\x1a") {
		return nil, errors.New("a batch file cannot hold a zero byte or Ctrl-Z")
	}
	f := &Files{texts: []string{"", ""}, delayed: patterns().delayed.MatchString(script)}
	body, err := f.body(split(script), append([]string{".bat", ".cmd"}, names...))
	if err != nil {
		return nil, err
	}
	f.texts[1] = body
	return f, f.start(pathOf(1), args)
}

func pathOf(file int) string { return fmt.Sprintf(`"%%%s%%\%d.bat"`, folderVariable, file) }

// start writes the first file. It passes control on without `call`, which would expand
// the arguments a second time.
func (f *Files) start(line string, args []string) error {
	for _, arg := range args {
		word, err := Quote(arg)
		if err != nil {
			return err
		}
		line += " " + word
	}
	if n := length(line); n > maxLine {
		return fmt.Errorf("the arguments have %d characters, and cmd.exe takes %d: pass them in a file", n, maxLine)
	}
	// The code page decides the bytes that `echo` writes, and differs between countries.
	f.texts[0] = "@echo off\n" + `"%SystemRoot%\System32\chcp.com" 65001 >nul` + "\n" + resetStatus + f.encode(line) + "\n"
	return nil
}

func length(text string) int {
	return len(utf16.Encode([]rune(strings.NewReplacer(bang, "!", caret, "^").Replace(text))))
}

// encode makes a statement mean the same whatever code page it is read in, and takes the
// `for %f` and the `100%` of a command line as well as the `%%` of a file.
func (f *Files) encode(text string) string {
	short, open := "", false // open says that a percent sign may be the end of an odd variable's name
	for _, m := range patterns().shortLoop.FindAllStringSubmatch(text, -1) {
		short += m[1]
	}
	return patterns().token.ReplaceAllStringFunc(text, func(token string) string {
		switch {
		case token == bang || token == caret:
			name, char := strings.Trim(token, "%"), map[string]string{bang: "!", caret: "^"}[token]
			if !f.delayed {
				return char
			}
			return "!" + f.define(name, char) + "!"
		case token[0] != '%':
			return "%" + f.define(fmt.Sprint("ABUILD_TEXT_", len(f.env)), token) + "%"
		case strings.Contains(short, token[len(token)-1:]):
			return "%" + token
		case len(token) == 2 && strings.ContainsAny(token[1:], " \t\n>\"|&).,"), token == "%" && strings.Count(text, "%") == 1:
			if !open {
				return "%" + token
			}
		case len(token) <= 2 && token != "%%":
			open = true
		}
		return token
	})
}

// define returns the name of a variable with a value, adding one if there is none.
func (f *Files) define(name, value string) string {
	for _, entry := range f.env {
		if have, ok := strings.CutSuffix(entry, "="+value); ok {
			return have
		}
	}
	f.env = append(f.env, name+"="+value)
	return name
}

// Write puts the files in a folder that exists. It returns the arguments of a cmd.exe that
// finds that folder at from, and what to add to its environment.
func (f *Files) Write(folder, from string) (args, env []string, err error) {
	for i, text := range f.texts {
		name := filepath.Join(folder, fmt.Sprint(i, ".bat"))
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "\n", "\r\n")), 0o644); err != nil {
			return nil, nil, err
		}
	}
	expansion := "/v:off"
	if f.delayed {
		expansion = "/v:on"
	}
	// /d leaves out the commands that the registry has every cmd.exe start with.
	args = []string{"/d", "/e:on", expansion, "/c"}
	if strings.Contains(from, " ") { // After `call`, it strips no quotes from the path.
		args = append(args, "call")
	}
	return append(args, from+`\0.bat`), append(slices.Clip(f.env), folderVariable+"="+folder), nil
}
