package rules

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/abuild/abuild/starlark"
)

func TestPlatformsAreThoseOfTheStock(t *testing.T) {
	var names []string
	for _, target := range (&starlark.Interpreter{Builtins: Files}).Builtin().Stock.Targets {
		names = append(names, target.Name)
	}
	if slices.Sort(names); !slices.Equal(names, Platforms()) {
		t.Errorf("ASSETS has %v, and Platforms gives %v", names, Platforms())
	}
}

// FuzzGenruleExpansion holds that a command with each dollar sign doubled comes out
// as it was, and that any other is expanded or refused in genrule's own words.
func FuzzGenruleExpansion(f *testing.F) {
	source, _ := Files.ReadFile("genrule.star")
	source = source[:bytes.Index(source, []byte("def _genrule("))]
	names := sl.StringDict{"shell": sl.None, "struct": sl.None}
	globals, err := sl.ExecFileOptions(&syntax.FileOptions{}, &sl.Thread{}, "genrule.star", source, names)
	if err != nil {
		f.Fatal(err)
	}
	record := func(fields sl.StringDict) sl.Value {
		return starlarkstruct.FromStringDict(starlarkstruct.Default, fields)
	}
	none := record(sl.StringDict{"srcs": sl.NewList(nil), "outs": sl.NewList(nil)})
	expand := func(cmd string) (sl.Value, error) {
		ctx := record(sl.StringDict{"files": none, "outputs": none})
		script := record(sl.StringDict{"attribute": sl.String("cmd"), "text": sl.String(cmd)})
		return sl.Call(&sl.Thread{}, globals["_expand"], sl.Tuple{ctx, script}, nil)
	}
	for _, seed := range []string{"echo $$x", "$", "$(SRCS)$(OUTS)", "$((1)", "$<", "a$$$", "$()"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cmd string) {
		if got, err := expand(strings.ReplaceAll(cmd, "$", "$$")); err != nil || got != sl.String(cmd) {
			t.Errorf("%q, escaped, became %v, %v", cmd, got, err)
		}
		// The variables that need a package are left to the scripts of cmd/abuild.
		if _, err := expand(cmd); err != nil && !regexp.MustCompile(`^fail: cmd has|no .label|no .quote|no .within`).MatchString(err.Error()) {
			t.Errorf("%q: %v", cmd, err)
		}
	})
}
