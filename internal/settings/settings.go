// Package settings finds a workspace, and reads abuild.toml and abuild.local.toml.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
)

// Settings are the team's, with one person's laid over them.
type Settings struct {
	// Flags gives values to the command line's flags, by their long names.
	Flags map[string]Value
	// Lists are those of flags that may be repeated: the team's, and then one person's.
	Lists     map[string][]Value
	Version   Value
	Listen    Value // for watch
	Importers []string
	Tools     map[string]string
	Files     map[string][]byte // what they were read from, by name
	configs   map[string]map[string]any
}

// Value is a setting as it would be typed on a command line, and where it was made.
type Value struct {
	Text string
	File string
	Line int
}

// Errorf returns an error at the setting.
func (v Value) Errorf(format string, args ...any) *diag.Message {
	return &diag.Message{File: v.File, Line: v.Line, Text: fmt.Sprintf(format, args...)}
}

// FindRoot returns the nearest folder at or above dir that has an abuild.toml.
func FindRoot(dir string) (string, error) {
	var misnamed string
	for root := dir; ; root = filepath.Dir(root) {
		if layout.IsWorkspace(root) {
			return root, nil
		}
		if name := filepath.Join(root, layout.SettingsFile+".txt"); misnamed == "" && exists(name) {
			misnamed = name
		}
		if root != filepath.Dir(root) {
			continue
		}
		m := diag.Errorf("", "%s is in no workspace", dir)
		if misnamed != "" {
			return "", m.WithFix("rename %s to %s: Notepad adds .txt, and Explorer hides it", misnamed, layout.SettingsFile)
		}
		return "", m.WithFix("run `abuild init` in the folder that holds your assets, or put an %s there, which may be empty", layout.SettingsFile)
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// Read reads a workspace's settings. flags are the names that may be set beside the
// tables; in a file they are written with underscores or with dashes.
func Read(root string, flags []string) (*Settings, error) {
	s := &Settings{Flags: map[string]Value{}, Lists: map[string][]Value{}, Tools: map[string]string{}, Files: map[string][]byte{}, configs: map[string]map[string]any{}}
	for _, name := range []string{layout.SettingsFile, layout.LocalSettings} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, diag.Errorf(name, "cannot be read: %v", errors.Unwrap(err))
		}
		s.Files[name] = data
		if err := s.add(name, string(textfile.Decode(data)), flags); err != nil {
			return nil, err
		}
	}
	for name, program := range s.Tools {
		if strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) && !strings.HasPrefix(program, "~/") {
			s.Tools[name] = filepath.Join(root, program)
		}
	}
	return s, nil
}

func (s *Settings) add(file, text string, flags []string) error {
	table, err := parse(file, text)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if err := checkPlaced(file, text, table[key], flags); err != nil {
			return err
		}
		at := Value{File: file, Line: lineOf(text, key)}
		if err := s.set(at, strings.ReplaceAll(key, "_", "-"), table[key], flags); err != nil {
			m := diag.From(err)
			m.File, m.Line, m.Text = at.File, at.Line, key+": "+m.Text
			return m
		}
	}
	return nil
}

// lineOf returns the first line that sets a key or opens its table.
func lineOf(text, key string) int {
	at := regexp.MustCompile(`(?m)^[ \t\["']*` + regexp.QuoteMeta(key) + `[ \t"']*[=.\]]`).FindStringIndex(text)
	if at == nil {
		return 0
	}
	return 1 + strings.Count(text[:at[0]], "\n")
}

func (s *Settings) set(at Value, key string, value any, flags []string) (err error) {
	table, isTable := value.(map[string]any)
	switch {
	case key == "config" && isTable:
		return s.addConfigs(table)
	case key == "tools":
		if !isTable {
			return errors.New("want a table: [tools], and then lines such as blender = \"/opt/blender/blender\"")
		}
		return s.addTools("", table)
	case key == "importers":
		var more []string
		more, err = texts(value)
		s.Importers = append(s.Importers, more...)
	case key == "version":
		if _, isText := value.(string); !isText {
			return errors.New(`want a version in quotes, such as "1.10.0"`)
		}
		at.Text, err = flagText(value)
		s.Version = at
	case key == "listen":
		at.Text, err = flagText(value)
		s.Listen = at
	case key == "default-config": // TOML cannot have both a config and a table of them.
		return s.set(at, "config", value, flags)
	case slices.Contains(listed, key):
		return s.addList(at, key, "", value)
	case slices.Contains(flags, key):
		if at.Text, err = flagText(value); slices.Contains(paths, key) {
			at.Text = portable(at.Text)
		}
		s.Flags[key] = at
	default:
		known := slices.Concat(flags, []string{"default_config", "importers", "listen", "tools", "version"})
		for i := range known {
			known[i] = strings.ReplaceAll(known[i], "-", "_")
		}
		slices.Sort(known)
		return diag.Errorf("", "no such setting").WithFix("there are %s", strings.Join(known, ", ")).Suggest(key, known)
	}
	return err
}

// addTools takes TOML's reading of python3.11 = "...", a table, as the name it is.
func (s *Settings) addTools(prefix string, table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		switch program := table[name].(type) {
		case string:
			if prefix == "" && isSettingAmongTools(name) {
				return diag.Errorf("", "%s is a setting, and would do nothing in this table", name).WithFix("move it above the first [table]")
			}
			s.Tools[prefix+name] = portable(program)
		case map[string]any:
			if err := s.addTools(prefix+name+".", program); err != nil {
				return err
			}
		default:
			return diag.Errorf("", "%s%s must be a path in quotes", prefix, name).WithFix("any other setting goes above the first [table]")
		}
	}
	return nil
}

var configName = lazy.Regexp(`^[\pL\pN][\pL\pN_.-]*$`)

func (s *Settings) addConfigs(table map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		values, ok := table[name].(map[string]any)
		if !ok {
			return diag.Errorf("", "%s is not a config", name).WithFix("put it under [config.NAME]")
		}
		if !configName().MatchString(name) {
			return fmt.Errorf("%q cannot be part of a folder's name", name)
		}
		if _, err := json.Marshal(values); err != nil {
			return fmt.Errorf("%s holds a number that is not finite", name)
		}
		if s.configs[name] == nil {
			s.configs[name] = map[string]any{}
		}
		merge(s.configs[name], values)
	}
	return nil
}

func merge(into, from map[string]any) {
	for key, value := range from {
		older, wasTable := into[key].(map[string]any)
		if newer, isTable := value.(map[string]any); wasTable && isTable {
			merge(older, newer)
		} else {
			into[key] = value
		}
	}
}

// ConfigNames returns the names of the configs, sorted.
func (s *Settings) ConfigNames() []string { return slices.Sorted(maps.Keys(s.configs)) }

// Configs returns each config as a JSON object.
func (s *Settings) Configs() map[string][]byte {
	all := map[string][]byte{}
	for name, values := range s.configs {
		all[name], _ = json.Marshal(values) // Each part of it has been checked.
	}
	return all
}

func texts(value any) (all []string, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		switch item.(type) {
		case string, bool, int64, float64:
			all = append(all, fmt.Sprint(item))
		default:
			return nil, errors.New("want a word, a number or a list of them")
		}
	}
	return all, nil
}

func flagText(value any) (string, error) {
	all, err := texts(value)
	return strings.Join(all, ","), err
}
