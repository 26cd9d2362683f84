package shader

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/spirv"
)

var notAlphanumeric = lazy.Regexp(`[^A-Za-z0-9]+`)

// codeNames returns a name for each resource that is legal and unique.
func codeNames(resources []*resource) []string {
	var names []string
	for i, r := range resources {
		name := strings.Trim(notAlphanumeric().ReplaceAllString(r.Name, "_"), "_")
		if !identifier().MatchString(name) || strings.HasPrefix(name, "gl_") || strings.HasPrefix(name, "spv") {
			name = "r" + name
		}
		for slices.Contains(names, name) {
			name += strconv.Itoa(i)
		}
		names = append(names, name)
	}
	return names
}

// nameForTranslation renames what must be found again in translated code, and
// returns a slot for each of the stage's resources. It names varyings after their
// locations, since GLSL ES 3.00 matches them by name.
func (s *stage) nameForTranslation(resources []*resource) (slots []cooked.ShaderSlot) {
	// GLSL ES has no sets, and counts each kind of resource apart.
	hasSets := slices.ContainsFunc(resources, func(r *resource) bool { return r.Set != 0 })
	counts := map[cooked.ShaderResourceKind]uint32{}
	for i, name := range codeNames(resources) {
		kind := resources[i].Kind
		if kind == cooked.ShaderResourceKindTexture {
			kind = cooked.ShaderResourceKindSampledTexture
		}
		v, binding := resources[i].in[s], counts[kind]
		if counts[kind] += max(resources[i].Count, 1); v == nil {
			continue
		}
		if hasSets {
			s.Set(v.Target, spirv.Binding, binding)
			s.Set(v.Target, spirv.DescriptorSet, uint32(kind)) // or they would count as aliases
		}
		slots = append(slots, cooked.ShaderSlot{Name: name, Resource: uint32(i)})
		if base, _ := v.Type.Base(); base.Kind == spirv.Struct {
			s.Rename(base.Target, name)
			name += blockSuffix
		}
		s.Rename(v.Target, name)
	}
	varyings := s.located(spirv.Input)
	if s.mask() == cooked.ShaderStageMaskVertex {
		varyings = s.located(spirv.Output)
	}
	for _, v := range varyings {
		s.Rename(v.Target, fmt.Sprintf("varying%d", s.location(v)))
		base, _ := v.Type.Base()
		for i := range base.Members {
			s.Rename(base.Member(i), fmt.Sprintf("m%d", i))
		}
	}
	return slots
}

// blockSuffix ends the name of a block's variable.
const blockSuffix = "_block"

var needsES31 = lazy.Regexp(`\b(textureGather\w*|bitfield\w+|bitCount|find[LM]SB|frexp|ldexp|(un)?pack[US]norm4x8|Gather\w*|countbits) ?\(`)

// versionOfES returns the lowest that serves. WebGL 2 has only 300.
func versionOfES(asset *cooked.Shader, stages []*stage) uint32 {
	version := uint32(300)
	for _, r := range asset.Resources {
		if r.Dimension == cooked.ShaderDimensionBuffer || r.Dimension == cooked.ShaderDimensionCube && r.Flags&cooked.ShaderResourceFlagsLayered != 0 {
			return 320
		}
		if r.Kind == cooked.ShaderResourceKindStorageBuffer || r.Kind == cooked.ShaderResourceKindStorageImage || r.Flags&cooked.ShaderResourceFlagsMultisampled != 0 {
			version = 310
		}
	}
	for _, s := range stages {
		if s.mask()&(cooked.ShaderStageMaskVertex|cooked.ShaderStageMaskFragment|cooked.ShaderStageMaskCompute) == 0 {
			return 320
		}
		if s.mask() == cooked.ShaderStageMaskCompute || needsES31().MatchString(s.text) {
			version = 310
		}
	}
	return version
}

var (
	metalArgument = lazy.Regexp(`(\w+) \[\[(?:buffer|texture|sampler)\((\d+)\)`)
	esOpaque      = lazy.Regexp(`(?m)^(?:layout\((?:binding = (\d+))?.*\) )?uniform [\w ]+ (\w+)(?:\[\w*\])*;`)
	esBlock       = lazy.Regexp(`(?m)^layout\((?:binding = (\d+))?.*\) [\w ]*(?:uniform|buffer) (\w+)\n\{[^}]*\} (\w+)`)
	metalEntry    = lazy.Regexp(`(?m)^(?:\[\[.*\]\] )?(?:vertex|fragment|kernel) \w+ (\w+)\(.*`)
)

// declared is a resource in translated code.
type declared struct {
	name  string
	index int32
}

// declarations returns those of a text, by the names of their variables.
func declarations(language cooked.ShaderLanguage, text string) map[string]declared {
	found := map[string]declared{}
	add := func(variable, name, number string) {
		index, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			index = -1
		}
		found[variable] = declared{name, int32(index)}
	}
	if language == cooked.ShaderLanguageMetal {
		for _, m := range metalArgument().FindAllStringSubmatch(metalEntry().FindString(text), -1) {
			add(m[1], m[1], m[2])
		}
		return found
	}
	for _, m := range esOpaque().FindAllStringSubmatch(text, -1) {
		add(m[2], m[2], m[1])
	}
	for _, m := range esBlock().FindAllStringSubmatch(text, -1) {
		add(m[3], m[2], m[1])
	}
	return found
}

// spellings are what spirv-cross may make of a name: itself, that of a keyword in
// GLSL or in Metal, one that a local name took first, and an array's first buffer.
func spellings(name string) []string {
	return []string{name, "_" + name, name + "0", name + "_1", name + "_0"}
}

// addTranslation gives a stage its text, and makes its slots say what that has.
func addTranslation(s *cooked.Shader, stage *cooked.ShaderStage, text []byte) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if m := metalEntry().FindSubmatch(text); m != nil && s.Language == cooked.ShaderLanguageMetal {
		stage.Entry = string(m[1])
	}
	found, asked := declarations(s.Language, string(text)), stage.Slots
	stage.Text, stage.Slots = cooked.BulkOf(append(text, 0)), nil
	add := func(variable string, resource uint32, sampler int32) bool {
		d, ok := found[variable]
		if ok {
			slot := cooked.ShaderSlot{Name: d.name, Resource: resource, Sampler: sampler, Index: d.index, SamplerIndex: -1}
			if own, has := found[variable+"Smplr"]; has && s.Resources[resource].Kind == cooked.ShaderResourceKindSampledTexture {
				slot.SamplerIndex = own.index
			}
			stage.Slots = append(stage.Slots, slot)
		}
		return ok
	}
	for _, slot := range asked {
		r, variable := &s.Resources[slot.Resource], slot.Name
		if r.Kind <= cooked.ShaderResourceKindPushConstants {
			variable += blockSuffix
		}
		for _, name := range spellings(variable) {
			isOthers := name != variable && slices.ContainsFunc(asked, func(o cooked.ShaderSlot) bool { return o.Name == name })
			if !isOthers && add(name, slot.Resource, -1) {
				break
			}
		}
		if r.Kind != cooked.ShaderResourceKindTexture {
			continue
		}
		const joined = "SPIRV_Cross_Combined"
		add(joined+variable+"SPIRV_Cross_DummySampler", slot.Resource, -1)
		for _, sampler := range asked {
			if s.Resources[sampler.Resource].Kind == cooked.ShaderResourceKindSampler {
				add(joined+variable+sampler.Name, slot.Resource, int32(sampler.Resource))
			}
		}
	}
}
