package settings

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
)

// parse reads decoded text as TOML, and as people type it.
func parse(file, text string) (map[string]any, error) {
	table, m := decode([]byte(text))
	if m == nil {
		return table, nil
	}
	lines := strings.Split(text, "\n")
	line := lines[min(max(m.Line, 1), len(lines))-1]
	if rich := textfile.CheckRich([]byte(text)); rich != nil {
		m = rich
	} else if pasted := textfile.BlamePasted([]byte(text), m.Line, m.Column, failsAt); pasted != nil {
		m = pasted
	} else if !utf8.ValidString(line) {
		m = textfile.NotUTF8(m.Line)
	} else {
		m.Text, m.Fix = unquote(m.Text, line, text), adviseOnSyntax(strings.TrimSpace(line), m.Text)
	}
	m.File = file
	return nil, m
}

// adviseOnSyntax knows the habits of INI, YAML and Python. It repeats no value, which may be a token.
func adviseOnSyntax(line, complaint string) string {
	_, value, _ := strings.Cut(line, "=")
	switch value = strings.TrimSpace(value); {
	case strings.HasPrefix(line, ";") || strings.HasPrefix(line, "//"):
		return "a comment starts with #"
	case strings.Contains(complaint, "or '=', but got ':'"):
		return "write = in place of :"
	case strings.Contains(line, `\`):
		return `write a path with / or in single quotes: 'C:\tools'`
	case slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, strings.ToLower(value)) && value != "true" && value != "false":
		return "write true or false"
	case strings.HasPrefix(complaint, "expected value but found") && value != "":
		return `put text in quotes: "..."`
	}
	return ""
}

func decode(text []byte) (table map[string]any, m *diag.Message) {
	_, err := toml.Decode(string(escapePaths(text)), &table)
	if e, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, &diag.Message{Line: max(e.Position.Line, 1), Column: e.Position.Col, Text: e.Message}
	} else if err != nil {
		return nil, diag.From(err)
	}
	return table, nil
}

func failsAt(text []byte) int {
	if _, m := decode(text); m != nil {
		return max(m.Line, 1)
	}
	return 0
}

var (
	// As in cache_dir = "D:\cache\", whose last backslash would hide the quote.
	openFolder = lazy.Regexp(`(?m)^([^"'#\n]*=[ \t]*"[^"\n]*[^"\\\n])\\("[ \t]*(#[^"\n]*)?)$`)
	// The table that a line opens, or the first part of the key that it sets.
	firstKey = lazy.Regexp(`(?m)^[ \t]*(\[?)[ \t\["']*([\w-]+)[ \t"']*[=.\]]`)
)

// escapePaths doubles the backslashes of each path in double quotes. No setting has a
// use for a tab or a line end, but a value in a config may, so that keeps its escapes
// if it has none but those.
func escapePaths(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	if !bytes.Contains(text, []byte(`"""`)) && !bytes.Contains(text, []byte("'''")) {
		text = openFolder().ReplaceAll(text, []byte(`$1\\$2`))
	}
	var escaped []byte
	done := 0
	keys, inConfig, inTable := firstKey().FindAllSubmatchIndex(text, -1), false, false
	for start, end := range textfile.Strings(text, '\'') {
		for ; len(keys) > 0 && keys[0][0] < start; keys = keys[1:] {
			if opens := keys[0][3] > keys[0][2]; opens || !inTable {
				inConfig, inTable = string(text[keys[0][4]:keys[0][5]]) == "config", inTable || opens
			}
		}
		if body := text[start:end]; textfile.IsOnlyAPath(body) || !inConfig && textfile.IsTypedPath(body) {
			for i := range textfile.Separators(body) {
				escaped, done = append(append(escaped, text[done:start+i]...), '\\'), start+i
			}
		}
	}
	return append(escaped, text[done:]...)
}

// paths are the settings that name a file or a folder.
var paths = []string{"cache-dir", "remote-binary", "remote-cache", "tls-certificate", "tls-client-certificate", "tls-client-key", "trace"}

// portable gives a relative path slashes, so that the team's file means the same on
// every system. An absolute one is for one system anyway, and stays as it is.
func portable(path string) string {
	if strings.HasPrefix(path, `\`) || strings.HasPrefix(path, "/") || strings.Contains(path, ":") {
		return path
	}
	return strings.ReplaceAll(path, `\`, "/")
}

// notTools are the settings that no program is named after.
var notTools = []string{"cache-dir", "cache-size", "default-config", "importers", "keep-going", "platform", "version"}

func isSettingAmongTools(name string) bool {
	return slices.Contains(notTools, strings.ReplaceAll(name, "_", "-"))
}
