package settings

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
)

// listed are the flags that may be repeated, with a NAME=VALUE each time. A file gives
// them as a list or as a table.
var listed = []string{"credential-helper", "remote-cache-header", "remote-default-exec-properties", "remote-exec-header", "remote-header"}

func (s *Settings) addList(at Value, key, prefix string, value any) error {
	table, isTable := value.(map[string]any)
	if !isTable {
		items, err := texts(value)
		if _, isFloat := value.(float64); err != nil || isFloat {
			return errors.New(`want "NAME=VALUE", a list of them, or a table of NAME = "VALUE" with each value in quotes`)
		}
		for _, item := range items {
			at.Text = prefix + item
			s.Lists[key] = append(s.Lists[key], at)
		}
		return nil
	}
	if prefix != "" { // TOML reads a name with dots as tables.
		prefix = strings.TrimSuffix(prefix, "=") + "."
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if err := s.addList(at, key, prefix+name+"=", table[name]); err != nil {
			return err
		}
	}
	return nil
}

// checkPlaced refuses a setting about servers that was written below a table. There it
// would do nothing, but take a password into keys and the saved graph, or to a server.
func checkPlaced(file, text string, value any, flags []string) error {
	table, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if name := strings.ReplaceAll(key, "_", "-"); aboutServers().MatchString(name) && slices.Contains(flags, name) {
			m := diag.Errorf(file, "%s is inside a table", key).WithFix("move it above the first [table]")
			m.Line = lineOf(text, key)
			return m
		}
		if err := checkPlaced(file, text, table[key], flags); err != nil {
			return err
		}
	}
	return nil
}

var (
	aboutServers = lazy.Regexp(`^(remote|credential|tls|share)-`)
	mayHoldToken = lazy.Regexp(`(?i)remote|header|token|://`)
	quotation    = lazy.Regexp(`"[^"]{2,}"|\b\d\w{5,}`)
)

// unquote takes a line's value out of what the TOML library says of it, in a file that
// may hold a secret. The place is still exact.
func unquote(message, line, file string) string {
	if !mayHoldToken().MatchString(file) {
		return message
	}
	if name, value, ok := strings.Cut(line, "="); ok && !strings.ContainsAny(name, `"'`) {
		line = value
	}
	return quotation().ReplaceAllStringFunc(message, func(quoted string) string {
		if strings.Contains(line, strings.Trim(quoted, `"`)) {
			return "an unquoted value"
		}
		return quoted
	})
}
