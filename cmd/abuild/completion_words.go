package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/complete"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/rules"
)

func argumentCompleter(name string, verb *cobra.Command) completer {
	switch name {
	case "query":
		return tab.query
	case "why":
		return tab.why
	case "help":
		return tab.topics
	case "completion":
		return oneOf(complete.Shells()...)
	case "pak cat", "pak extract", "export":
		return tab.entries
	}
	switch _, arguments, _ := strings.Cut(verb.Use, " "); {
	case strings.Contains(arguments, "FILE, FOLDER"):
		return tab.labelsIfBegun
	case strings.Contains(arguments, "LABEL"):
		return tab.labels
	case arguments == "":
		return oneOf()
	}
	return nil
}

// choices finds the values that a flag's help lists, as in "QUALITY: fast, default or best" and "label|json".
var choices = lazy.Regexp(": \\w+(?:, \\w+)* or \\w+(?:\n| \\()|\\w+(?:\\|\\w+)+")

func flagCompleter(f *pflag.Flag) completer {
	switch f.Name {
	case "platform":
		return tab.platforms
	case "config":
		return tab.configs
	}
	if listed := choices().FindString(f.Usage + "\n" + f.Value.Type()); listed != "" {
		words := strings.FieldsFunc(listed, func(c rune) bool { return strings.ContainsRune(": ,|(\n", c) })
		return oneOf(slices.DeleteFunc(words, func(word string) bool { return word == "or" })...)
	}
	if !strings.HasPrefix(f.Value.Type(), "string") {
		return oneOf()
	}
	return nil
}

func oneOf(words ...string) completer {
	return func(tab) ([]complete.Candidate, bool) { return complete.Words(words...), false }
}

// isLabel reports whether the word can only be one, and no path.
func (t tab) isLabel() bool {
	return label.Is(t.typed)
}

func (t tab) labels() ([]complete.Candidate, bool) {
	if t.in.Browser == nil {
		return nil, false
	}
	// In the verb's place a word is most likely a verb, and cobra has offered those.
	mayBeVerb := len(t.args) == 0 && slices.ContainsFunc(verbNames(t.verb), func(name string) bool { return strings.HasPrefix(name, t.typed) })
	if mayBeVerb && t.typed != "" {
		return nil, false
	}
	return t.in.Labels(t.typed, ""), !t.isLabel()
}

func (t tab) labelsIfBegun() ([]complete.Candidate, bool) {
	if t.isLabel() {
		return t.labels()
	}
	return nil, true
}

func (t tab) query() ([]complete.Candidate, bool) {
	if t.in.Browser == nil {
		return nil, false
	}
	return t.in.Query(t.typed), false
}

func (t tab) platforms() ([]complete.Candidate, bool) {
	return complete.Last(t.typed, ",", func(word string) []complete.Candidate {
		if t.in.Browser == nil {
			return complete.Words(rules.Platforms()...)
		}
		return append(complete.Words(rules.Platforms()...), t.in.Platforms(word)...)
	}), false
}

func (t tab) configs() ([]complete.Candidate, bool) {
	if t.w.Settings == nil {
		return nil, false
	}
	return complete.Words(t.w.Settings.ConfigNames()...), false
}

// entries completes a pak's path, and then the names in it.
func (t tab) entries() ([]complete.Candidate, bool) {
	if len(t.args) == 0 {
		return nil, true
	}
	patches, _ := t.verb.Flags().GetStringArray("patch")
	return complete.Names(t.typed, entriesOf(layout.ExpandHome(t.args[0]), patches[:len(patches)/2])), false // Cobra parses the flags twice.
}

func entriesOf(path string, patches []string) (all []complete.Candidate) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // A pipe would never end.
		return nil
	}
	_ = pakfile.With(path, patches, func(r pakfile.File) error {
		entries, err := r.Entries()
		for _, e := range entries {
			all = append(all, complete.Candidate{Text: e.String(), About: e.Type})
		}
		return err
	})
	return all
}

// why completes a pak's label, and then the names that its last builds had.
func (t tab) why() (all []complete.Candidate, _ bool) {
	switch {
	case t.in.Browser == nil || len(t.args) > 1:
		return nil, false
	case len(t.args) == 0:
		return t.in.Labels(t.typed, "pak"), false
	}
	pkg, _ := t.in.Folder(t.w.Folder)
	l, err := label.Parse(t.args[0], pkg)
	outputs := filepath.Join(t.w.Root, layout.OutputFolder)
	platforms, _ := os.ReadDir(outputs)
	for i := 0; err == nil && i < len(platforms); i++ {
		all = append(all, entriesOf(filepath.Join(outputs, platforms[i].Name(), l.Path()+".pak"), nil)...)
	}
	return complete.Names(t.typed, all), false
}

// topics completes what help takes.
func (t tab) topics() (all []complete.Candidate, _ bool) {
	words := t.args
	if len(words) > 0 && words[0] == allRules {
		words = words[1:]
	} else if verb, rest, _ := t.verb.Root().Find(words); len(rest) == 0 {
		for _, below := range verb.Commands() {
			if !below.Hidden {
				all = append(all, complete.Candidate{Text: below.Name(), About: below.Short})
			}
		}
	}
	if len(t.args) == 0 {
		all = append(all, complete.Candidate{Text: allRules, About: "List the rules"})
	}
	docs := docsOf(t.w, t.in.Browser)
	if len(words) == 0 {
		files, _ := docs.Files("")
		for _, f := range append(files, docs.Builtin) {
			all = append(all, complete.Candidate{Text: f.Label})
			for _, e := range f.Entries {
				all = append(all, complete.Candidate{Text: e.Name, About: e.Summary()})
			}
		}
		return all, !t.isLabel()
	}
	topic, err := docs.Find(t.w.Folder, words, nil)
	if err != nil || topic.Attribute != "" {
		return all, false
	}
	for _, e := range topic.Entries {
		if topic.File != nil {
			all = append(all, complete.Candidate{Text: e.Name, About: e.Summary()})
			continue
		}
		for _, a := range e.Attributes {
			all = append(all, complete.Candidate{Text: a.Name, About: a.Type})
		}
	}
	return all, false
}
