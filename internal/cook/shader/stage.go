package shader

import (
	"regexp"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
)

// signs are what only one stage can say. Geometry and tessellation write a position
// too, so they come before vertex.
var signs = []struct {
	stage   string
	pattern func() *regexp.Regexp
}{
	{"compute", lazy.Regexp(`\b(local_size_[xyz](_id)?|numthreads|gl_GlobalInvocationID)\b`)},
	{"geometry", lazy.Regexp(`\b(EmitVertex|max_vertices|maxvertexcount)\b`)},
	{"tess_control", lazy.Regexp(`\blayout ?\( ?vertices\b|\bpatchconstantfunc\b`)},
	{"tess_evaluation", lazy.Regexp(`\b(gl_TessCoord|(?i:SV_DomainLocation))\b`)},
	{"vertex", lazy.Regexp(`\b(gl_Position|ABUILD_VERTEX)\b`)},
	{"fragment", lazy.Regexp(`\b(gl_Frag(Color|Data|Coord|Depth)|discard|ABUILD_FRAGMENT|(?i:SV_(Target\d?|Depth)))\b|\) ?: ?COLOR\d?\b`)},
}

var (
	hasMain      = lazy.Regexp(`\bmain ?\(`)
	hlslPosition = lazy.Regexp(`(?i): ?(SV_)?POSITION\b`)
	glslOutput   = lazy.Regexp(`(?m)(^|[;)])\s?out (\w+ )?[iu]?vec[34] \w+ ?;`)
	stageMacros  = lazy.Regexp(`\bABUILD_(VERTEX|FRAGMENT)\b`)
)

// guessStages returns the stage that a file's text shows it to be, or vertex and
// fragment if it holds both, or none if the text leaves a doubt.
func guessStages(code string) []string {
	var found []string
	main := hasMain().MatchString(code)
	functions := function().FindAllStringSubmatch(code, -1)
	for _, s := range signs {
		if !main && slices.ContainsFunc(functions, func(m []string) bool { return namedFor(s.stage, m[1]) }) {
			found = append(found, s.stage)
		}
	}
	named := len(found) > 0
	for _, s := range signs {
		if !named && s.pattern().MatchString(code) && (s.stage != "vertex" || len(found) == 0) {
			found = append(found, s.stage)
		}
	}
	switch {
	case len(found) == 1, slices.Equal(found, []string{"vertex", "fragment"}) && (named || stageMacros().MatchString(code)):
		return found
	case len(found) == 0 && main && hlslPosition().MatchString(code):
		return []string{"vertex"}
	case len(found) == 0 && main && glslOutput().MatchString(code): // A vertex stage would write a position.
		return []string{"fragment"}
	}
	return []string{}
}

func namedFor(stage, function string) bool {
	return slices.Contains(entryWords[stage], entryFiller.Replace(strings.ToLower(function)))
}
