package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/testenv"
)

// mainNamingCookers is abuild, but prints each use of a cooker.
func mainNamingCookers() {
	for _, c := range cookers() {
		prepare := c.Prepare
		c.Prepare = func(options []byte, platform cook.Platform) ([]byte, error) {
			var o struct{ Format, Quality string }
			_ = json.Unmarshal(options, &o) // Most have neither.
			fmt.Fprintf(os.Stderr, "uses %s %s %s %s\n", c.Name, o.Format, o.Quality, platform.Endian)
			return prepare(options, platform)
		}
	}
	main()
}

// mustUseEverything fails for whatever abuild can cook and the workspace leaves out.
// The cookers are the program's, and the rest is read from the rules and schemas.
func (w everything) mustUseEverything(t *testing.T, built cookedPaks) {
	need := func(ok bool, format string, args ...any) {
		if !ok {
			t.Errorf("testdata/everything must use "+format, args...)
		}
	}
	uses := w.build(t, launch("abuild-naming-cookers")).stderr
	ofKind := map[string]int{}
	for _, c := range cookers() {
		ofKind[c.Kind]++
	}
	for name, c := range cookers() {
		used := built.ran[c.Kind] && (ofKind[c.Kind] == 1 || strings.Contains(uses, "uses "+name+" "))
		// No rule can call probe, so nothing of it reaches a pak.
		need(used || name == "probe", "the cooker %s", name)
	}
	for _, format := range wordsIn(t, "asset/texture.schema", `(?s)enum TextureFormat[^{]*\{(.*?)\}`, `(\w+) = `) {
		for _, quality := range wordsIn(t, "rules/texture.star", `(?s)"quality".*?values = \[(.*?)\]`, `"(\w+)"`) {
			need(strings.Contains(uses, "uses texture "+format+" "+quality+" "), "the texture format %s at the quality %s", format, quality)
		}
	}
	need(strings.Contains(uses, " big\n"), "a big-endian platform")

	stored := map[string]bool{}
	for _, e := range built.entries(t) {
		stored[e.Type], stored[e.Compression.String()] = true, true
		stored[storedFormat(t, e)] = true
	}
	for _, words := range [][]string{
		wordsIn(t, "asset/*.schema", `(?m)^(asset \w+)`, ` (\w+)`),
		wordsIn(t, "asset/*.schema", `(?s)enum (?:AudioFormat|ShaderLanguage)[^{]*\{(.*?)\}`, `(\w+) = `),
		wordsIn(t, "rules/pak.star", `(?s)"compression": attr.*?values = \[(.*?)\]`, `"(\w+)"`),
		{"raw"},
	} {
		for _, word := range words {
			need(stored[strings.ToLower(word)], "the type or format %s", word)
		}
	}

	var names, assets strings.Builder
	orFatal(t, fs.WalkDir(os.DirFS(w.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names.WriteString(name + "\n")
		if err == nil && filepath.Base(name) == "ASSETS" {
			var text []byte
			text, err = os.ReadFile(filepath.Join(w.dir, name))
			assets.Write(text)
		}
		return err
	}))
	for _, rule := range strings.Fields("texture audio model level data schema convert") {
		for _, extension := range wordsIn(t, "rules/"+rule+".star", `(?m)^(?:importer\(|\w+ = )\[(".*?)\]`, `"(\.[\w.]+)"`) {
			// Blender takes seconds to start, and only its GLB reaches a cooker.
			need(extension == ".blend" || strings.Contains(names.String(), extension+"\n"), "a %s file", extension)
		}
	}
	for _, rule := range []string{"model", "texture"} {
		for _, value := range wordsIn(t, "rules/"+rule+".star", `values = \[(.*?)\]`, `("\w+")`) {
			need(strings.Contains(assets.String(), value), "the value %s of a %s's attribute", value, rule)
		}
	}
}

// storedFormat returns a sound's format or a shader's language.
func storedFormat(t *testing.T, e cookedEntry) string {
	switch e.Type {
	case "audio":
		a, err := cooked.ReadAudio(e.data)
		orFatal(t, err)
		return a.Format.String()
	case "shader":
		s, err := cooked.ReadShader(e.data)
		orFatal(t, err)
		return s.Language.String()
	}
	return ""
}

// wordsIn finds lists in the repository's files, and words in those. Each pattern has one group.
func wordsIn(t *testing.T, glob, list, word string) (words []string) {
	t.Helper()
	paths, err := filepath.Glob(testenv.Repo(glob))
	orFatal(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		orFatal(t, err)
		for _, l := range regexp.MustCompile(list).FindAllStringSubmatch(string(text), -1) {
			for _, w := range regexp.MustCompile(word).FindAllStringSubmatch(l[1], -1) {
				words = append(words, w[1])
			}
		}
	}
	if len(words) == 0 {
		t.Fatalf("nothing in %s matches %s any more", glob, list)
	}
	return words
}
