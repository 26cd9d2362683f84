package shader

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/glsl"
)

// renamedPrefix goes before a name that the compiler would refuse. Linking takes
// it off again.
const renamedPrefix = "abuild_"

var wordAndCall = lazy.Regexp(`\w+( ?\()?`)

// replaceWords replaces whole words: those in calls only before a bracket, and those
// in names unless calls has them there. It returns the words that it replaced.
func replaceWords(text glsl.File, names, calls map[string]string) map[string]bool {
	replaced := map[string]bool{}
	for i := range text {
		text[i].Text = wordAndCall().ReplaceAllStringFunc(text[i].Text, func(match string) string {
			word := strings.TrimRight(match, " (")
			to := names[word]
			if word != match {
				to = cmp.Or(calls[word], to)
			}
			if to == "" {
				return match
			}
			replaced[word] = true
			return to + match[len(word):]
		})
	}
	return replaced
}

var (
	// These are ordinary names in OpenGL, and a type and a function in Vulkan.
	takenName = lazy.Regexp(`\b[iu]?sampler[123C]\w+ (sampler|texture)\b`)
	// In Vulkan, texture2D and textureCube are types, and never called.
	oldLookups = map[string]string{
		"texture1D": "texture", "texture2D": "texture", "texture3D": "texture", "textureCube": "texture", "texture2DArray": "texture",
		"texture2DLod": "textureLod", "texture3DLod": "textureLod", "textureCubeLod": "textureLod",
		"texture2DProj": "textureProj", "texture2DProjLod": "textureProjLod", "texture": "texture",
	}
	fragData = lazy.Regexp(`\bgl_FragData ?\[ ?([0-7]) ?\]`)
	nowCore  = lazy.Regexp(`^# ?extension GL_(OES_standard_derivatives|EXT_draw_buffers)\b`)
)

// forVulkan puts the #version first, and brings GLSL that was written for OpenGL or
// WebGL up to what can become SPIR-V.
func forVulkan(text glsl.File, stage string) glsl.File {
	version, number := glsl.Line{Text: "#version 450"}, 0
	if i := slices.IndexFunc(text, func(l glsl.Line) bool { return versionLine().MatchString(l.Text) }); i >= 0 {
		version = text[i]
		number, _ = strconv.Atoi(versionLine().FindStringSubmatch(version.Text)[1])
		text = slices.Delete(text, i, i+1)
	}
	switch number {
	case 100, 300:
		version.Text = "#version 310 es"
		text = slices.DeleteFunc(text, func(l glsl.Line) bool { return nowCore().MatchString(l.Text) })
	case 110, 120, 130:
		version.Text = "#version 330"
	default:
		version.Text = strings.TrimSuffix(version.Text, " compatibility")
	}
	names := map[string]string{"attribute": "in", "varying": "out"}
	if stage == "fragment" {
		names["varying"], names["gl_FragColor"] = "in", renamedPrefix+"FragColor"
	}
	for _, m := range takenName().FindAllStringSubmatch(text.Text(), -1) {
		names[m[1]] = renamedPrefix + m[1]
	}
	head := glsl.File{version}
	if number < 420 && number != 0 && !strings.HasSuffix(version.Text, "es") {
		head = append(head, glsl.Line{Text: "#extension GL_ARB_shading_language_420pack : enable"}) // for `binding`, as drivers allow
	}
	hoistSamplers(text)
	for i := range text {
		text[i].Text = fragData().ReplaceAllString(text[i].Text, renamedPrefix+"FragData$1")
	}
	code := text.Text()
	for i := range 8 {
		if name := fmt.Sprint(renamedPrefix, "FragData", i); strings.Contains(code, name) {
			head = append(head, glsl.Line{Text: fmt.Sprintf("layout(location = %d) out highp vec4 %s;", i, name)})
		}
	}
	// What is left of gl_FragData would compile to a module that Vulkan refuses.
	names["gl_FragData"] = "gl_FragData_needs_a_literal_index"
	if replaceWords(text, names, oldLookups)["gl_FragColor"] {
		head = append(head, glsl.Line{Text: "out highp vec4 " + names["gl_FragColor"] + ";"})
	}
	return append(head, text...)
}

// entryWords are what the name of a stage's function usually has, with or without "main".
var entryWords = map[string][]string{
	"vertex": {"vs", "vert", "vertex"}, "fragment": {"ps", "fs", "frag", "fragment", "pixel"}, "compute": {"cs", "comp", "compute"},
	"geometry": {"gs", "geom", "geometry"}, "tess_control": {"hs", "hull"}, "tess_evaluation": {"ds", "domain"},
}

var (
	function    = lazy.Regexp(`\w\s(\w+)\s?\([^;{}]*\)[\s:\w]*\{`)
	entryFiller = strings.NewReplacer("main", "", "shader", "", "function", "", "_", "")
)

// nameEntryMain makes main of the function to start at, so that its name need not
// be among the compiler's arguments.
func nameEntryMain(text glsl.File, o *textOptions) error {
	code := text.Text()
	var functions, likely []string
	for _, m := range function().FindAllStringSubmatch(code, -1) {
		functions = append(functions, m[1])
		if namedFor(o.Stage, m[1]) {
			likely = append(likely, m[1])
		}
	}
	mentions := func(word string) bool { return regexp.MustCompile(`\b` + word + `\b`).MatchString(code) }
	entry := o.Entry
	switch {
	case entry == "main" || entry == "" && mentions("main"):
		return nil
	case entry == "" && len(likely) == 1:
		entry = likely[0]
	case entry == "":
		return &cook.Problem{Text: "has no function main", Fix: "add it, or name the " + o.Stage + " stage's function with `entry`"}
	case !mentions(entry):
		p := &cook.Problem{Text: "has no function " + entry, Fix: "correct `entry`"}
		if near := diag.Nearest(entry, functions); near != "" {
			p.Fix = fmt.Sprintf("did you mean %s?", near)
		}
		return p
	}
	replaceWords(text, nil, map[string]string{"main": renamedPrefix + "main", entry: "main"})
	return nil
}
