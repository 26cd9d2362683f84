package program

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Interpreter is a program that runs a script.
type Interpreter struct {
	// Name is set if /usr/bin/env looks for it on PATH.
	Name string
	Path string
}

// maxInterpreters is past Linux's own limit on scripts that run scripts.
const maxInterpreters = 12

// Interpreters lists the programs that the system starts to run the one at
// path: none unless it is a script.
func Interpreters(path string) ([]Interpreter, error) {
	if onWindows {
		return windowsInterpreters(path)
	}
	var found []Interpreter
	for script := path; len(found) < maxInterpreters; script = found[len(found)-1].Path {
		names := Shebang(script)
		if len(names) == 0 {
			return found, nil
		}
		for _, name := range names {
			in := Interpreter{Path: name}
			var err error
			if !filepath.IsAbs(name) {
				in.Name = name
				in.Path, err = Find(name)
			} else if !isFile(name) {
				err = fmt.Errorf("%q does not exist", name)
			}
			if strings.HasSuffix(name, "\r") {
				err = fmt.Errorf("%q ends in a carriage return: save the script with Unix line endings", name)
			}
			if err != nil {
				return nil, fmt.Errorf("the interpreter of %s: %w", script, err)
			}
			found = append(found, in)
		}
	}
	return nil, fmt.Errorf("the #! line of %s leads to a loop of scripts", path)
}

// wrapped lists the programs of a script's own name that it names by their paths, as
// /usr/local/bin/x may /usr/bin/x. Whoever declares x means those too.
func wrapped(script string) (programs []string) {
	if !IsScript(script) {
		return nil
	}
	words := strings.FieldsFunc(string(readHead(script, 4096)), func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`;=()", r) })
	for _, word := range words {
		if filepath.IsAbs(word) && word != script && isNamesake(word, script) && isFile(word) && !slices.Contains(programs, word) {
			programs = append(programs, word)
		}
	}
	return programs
}

// isNamesake allows for Homebrew's blender, which wraps Blender.app's Blender.
func isNamesake(program, script string) bool {
	a, b := filepath.Base(program), filepath.Base(script)
	return a == b || Bundle(program) != "" && strings.EqualFold(a, b)
}

// IsScript says whether a file starts with #!.
func IsScript(path string) bool { return string(readHead(path, 2)) == "#!" }

// Shebang returns what a script names to run it: a path, and after
// /usr/bin/env, the program that it is given.
func Shebang(path string) []string { return parseShebang(string(readHead(path, 1024))) }

func parseShebang(head string) []string {
	line, rest, _ := strings.Cut(head, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if !ok || len(words) == 0 {
		return nil
	}
	// pip and conda start Python from sh where its path is long or has spaces.
	if launch, ok := strings.CutPrefix(rest, "'''exec' "); ok {
		python, _, _ := strings.Cut(launch, ` "$0"`)
		if python = strings.Trim(python, `"'`); strings.HasPrefix(python, "/") {
			return []string{words[0], python}
		}
	}
	if filepath.Base(words[0]) != "env" {
		return words[:1]
	}
	for i := 1; i < len(words); i++ {
		switch word := strings.TrimPrefix(words[i], "-S"); {
		case word == "-u" || word == "-C":
			i++
		case word != "" && word[0] != '-' && !strings.Contains(word, "="):
			return []string{words[0], word}
		}
	}
	return words[:1]
}

// readHead returns up to n bytes of a file, and none if it cannot be read.
func readHead(path string, n int) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	head := make([]byte, n)
	n, _ = io.ReadFull(f, head)
	return head[:n]
}
