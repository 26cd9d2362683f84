package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
)

// setting is an attribute that `defaults` is to give a file.
type setting struct {
	assignment
	from string
	tail string // the end of the file's name that tells it, if one does
}

type assignment struct {
	rule, attribute string
	value           any
}

func (t *tree) guess() {
	families := families{}
	for _, f := range t.files {
		if f.rule == "texture" {
			n := readName(stemOf(f))
			families[n.family] = append(families[n.family], n.word)
		}
	}
	for _, f := range t.files {
		switch {
		case !f.listed():
		case f.rule == "texture":
			f.guessTexture(families)
		case f.rule == "audio":
			if imported := parseSidecar(f.sidecar(".import")); imported["loop"] == "true" || imported["edit/loop_mode"] == "2" {
				f.settings = []setting{{assignment{"audio", "loop", true}, "import", ""}}
			}
		}
	}
}

func (f *file) guessTexture(all families) {
	meta, imported := parseSidecar(f.sidecar(".meta")), parseSidecar(f.sidecar(".import"))
	n := readName(stemOf(f))
	named, tail := all.usage(n), n.tail+f.ending
	usage, from := engineUsage(meta, imported)
	switch {
	case len(f.hints) > 1: // Any one usage would overrule a model.
		return
	case len(f.hints) == 1: // Saying it too makes the model's asset and the pak's the same.
		usage, from = f.hints[0], "model"
	case f.isContainer(), strings.EqualFold(f.ending, ".hdr"): // These tell their own.
		return
	case usage != "":
	case isInterface(f.path):
		usage, from = "ui", "folder"
	case named != "":
		usage, from = named, "name"
	case isGodot2D(imported):
		usage, from = "ui", "import"
	}
	if usage == "" || usage == "color" {
		return
	}
	if usage != named {
		tail = ""
	}
	f.settings = []setting{{assignment{"texture", "usage", usage}, from, tail}}
	flip := assignment{"texture", "flip_green", true}
	switch {
	case usage != "normal":
	case meta["flipGreenChannel"] == "1":
		f.settings = append(f.settings, setting{flip, "meta", ""})
	case imported["process/normal_map_invert_y"] == "true":
		f.settings = append(f.settings, setting{flip, "import", ""})
	case n.directX && from == "name":
		f.settings = append(f.settings, setting{flip, "name", tail})
	}
}

func isInterface(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(layout.Parent(name)), "/"), func(dir string) bool {
		return slices.Contains([]string{"ui", "gui", "hud", "icons", "cursors"}, dir)
	})
}

// name is what the end of an image's name says.
type name struct {
	family  string // the path before the word, which the maps of one material share
	word    string // in lower case
	tail    string // from the word's separator on, as it is spelt
	directX bool
}

// readName passes over what follows the telling word, as in "rock_nor_dx_2k".
func readName(stem string) (n name) {
	dir, base := path.Split(stem)
	words := wordPattern().FindAllStringIndex(base, -1)
	for _, at := range slices.Backward(words) {
		word := strings.ToLower(base[at[0]:at[1]])
		if word == "dx" || word == "direct" || word == "directx" || word == "normaldx" {
			n.directX = true
		}
		if word[0] >= '0' && word[0] <= '9' || among(word, "map copy gl dx open opengl direct directx") || word == "x" && (strings.Contains(base, "DirectX") || strings.Contains(base, "@")) {
			continue
		}
		before := strings.TrimRight(base[:at[0]], "_-. ")
		n.family, n.word, n.tail = dir+before, word, base[len(before):]
		break
	}
	return n
}

var wordPattern = lazy.Regexp(`\d+[kK]?|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// families has the last words of the images whose names start alike.
type families map[string][]string

const (
	normalWords = "normal normals normalmap normalgl normaldx nrm nrml nml norm nor n"
	dataWords   = "orm rma mra rmo rough roughness metallic metalness metallicroughness ao occlusion ambientocclusion " +
		"height heightmap displacement disp bump gloss glossiness smoothness opacity"
	colorWords = "color colour basecolor albedo diffuse diff col"
)

// usage tells a map from a picture with a like name by the company that it keeps.
func (all families) usage(n name) string {
	beside := func(list string) bool {
		return slices.ContainsFunc(all[n.family], func(word string) bool { return among(word, list) })
	}
	switch {
	case n.word == "normal" && beside("hover pressed disabled focus selected active highlighted"): // a button's states
		return "ui"
	case n.word == "n" && (beside("e") && beside("w") || beside("o") || !strings.ContainsAny(n.tail[:1], "_-")): // north; a letter
		return ""
	case among(n.word, normalWords):
		return "normal"
	case among(n.word, dataWords), among(n.word, "arm metal mask spec specular") && beside(colorWords+" "+normalWords):
		return "data"
	}
	return ""
}
