package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/layout"
)

// modelFormats are in the order of choice. glTF needs no other program, and OBJ has
// neither bones nor clips.
var modelFormats = []string{".glb", ".gltf", ".fbx", ".blend", ".obj"}

// isFormatFolder knows names such as "fbx", "GLB format", "glTF-Binary" and "fbx(unity)".
func isFormatFolder(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _-()", r) })
	return len(words) > 0 && slices.Contains(modelFormats, "."+strings.TrimSuffix(words[0], "s")) &&
		slices.Contains([]string{"", "format", "files", "unity", "unreal", "binary", "embedded"}, strings.Join(words[1:], " "))
}

// twins groups the files that can be tried, the best of each group first. Packs of art
// give each model in several formats, and a picture is often beside its Photoshop file.
func (t *tree) twins() (groups [][]*file) {
	index := map[string]int{}
	rank := func(f *file) int {
		if ending := strings.ToLower(f.ending); ending != ".psd" && ending != ".psb" {
			return slices.Index(modelFormats, ending)
		}
		return len(modelFormats)
	}
	files := slices.DeleteFunc(slices.Clone(t.files), func(f *file) bool { return !f.fit() })
	slices.SortStableFunc(files, func(x, y *file) int { return cmp.Compare(rank(x), rank(y)) })
	for _, f := range files {
		dir, stem := path.Split(stemOf(f))
		if f.rule == "model" {
			dir = strings.Join(slices.DeleteFunc(strings.Split(dir, "/"), isFormatFolder), "/")
		}
		key := f.rule + " " + dir + stem
		if i, ok := index[key]; ok && rank(f) >= 0 && !strings.EqualFold(groups[i][0].path, f.path) {
			groups[i] = append(groups[i], f)
		} else {
			index[key], groups = len(groups), append(groups, []*file{f})
		}
	}
	return groups
}

// leaveTwinsImages leaves out the images in a format's folder whose models are all twins.
func (t *tree) leaveTwinsImages() {
	formatFolder := func(f *file) string {
		parts := strings.SplitAfter(layout.Parent(f.path), "/")
		i := slices.IndexFunc(parts, func(part string) bool { return isFormatFolder(strings.TrimSuffix(part, "/")) })
		return strings.Join(parts[:i+1], "")
	}
	allTwins := map[string]bool{}
	for _, f := range t.files {
		if dir := formatFolder(f); dir != "" && f.rule == "model" {
			before, seen := allTwins[dir]
			allTwins[dir] = (before || !seen) && f.out.Reason == Twin
		}
	}
	for _, f := range t.files {
		if f.rule == "texture" && f.fit() && !f.serves && allTwins[formatFolder(f)] {
			f.leave(Twin, "goes with models that are packed from another format", "")
		}
	}
}
