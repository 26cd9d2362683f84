package shader

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/glsl"
)

// renamedDot stands for the dot in the name of a sampler that has left its struct.
const renamedDot = "_abuild_"

var (
	structBody    = lazy.Regexp(`\bstruct\s(\w+)\s?\{([^{}#]*)\}\s?;`)
	samplerMember = lazy.Regexp(`((?:\w+p\s)?\b[iu]?sampler[123C]\w+)\s([^;]+);`)
	memberAccess  = lazy.Regexp(`\w+\.\w+`)
	declarator    = lazy.Regexp(`(\w+)\s?(\[[^\]]*\])?`)
)

// breaksOf keeps the lines where they are when a piece of text goes.
func breaksOf(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// hoistSamplers makes a uniform of each sampler in a uniform struct, which OpenGL
// allows and Vulkan does not. It leaves arrays of such structs.
func hoistSamplers(text glsl.File) {
	const maxStructs = 64 // since each takes a pass over the text
	code, done := text.Text(), 0
	for _, s := range structBody().FindAllStringSubmatch(code, -1) {
		samplers := samplerMember().FindAllStringSubmatch(s[2], -1)
		if len(samplers) == 0 || done == maxStructs {
			continue
		}
		done++
		uniforms := regexp.MustCompile(`\buniform\s`+s[1]+`\s(\w+)\s?;`).FindAllStringSubmatch(code, maxStructs)
		if len(uniforms) == 0 {
			continue
		}
		rest := samplerMember().ReplaceAllStringFunc(s[0], breaksOf)
		isEmpty := strings.Count(rest, ";") == 1
		if isEmpty {
			rest = breaksOf(rest)
		}
		code = strings.Replace(code, s[0], rest, 1)
		hoisted := map[string]string{}
		for _, uniform := range uniforms {
			declarations := uniform[0]
			if isEmpty {
				declarations = breaksOf(declarations)
			}
			for _, sampler := range samplers {
				for _, d := range declarator().FindAllStringSubmatch(sampler[2], -1) {
					name := uniform[1] + renamedDot + d[1]
					hoisted[uniform[1]+"."+d[1]] = name
					declarations += strings.ReplaceAll(" uniform "+sampler[1]+" "+name+d[2]+";", "\n", " ")
				}
			}
			code = strings.Replace(code, uniform[0], declarations, 1)
		}
		code = memberAccess().ReplaceAllStringFunc(code, func(access string) string { return cmp.Or(hoisted[access], access) })
	}
	for i, line := range strings.Split(code, "\n")[:len(text)] {
		text[i].Text = line
	}
}
