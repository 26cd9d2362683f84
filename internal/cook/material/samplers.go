package material

import (
	"fmt"
	"maps"
	"slices"

	"github.com/abuild/abuild/internal/cooked"
)

// samplerKeys has the general keys first, so that a particular one overrules them.
var samplerKeys = []string{"filter", "wrap", "mag_filter", "min_filter", "mip_filter", "wrap_u", "wrap_v"}

// samplers returns the sampler of each key of textures. The name of an array stands
// for those of its elements that have none of their own.
func (c *checker) samplers(given map[string]any, textures []texture) map[string]cooked.Sampler {
	var names []string
	for _, t := range textures {
		names = append(names, t.Name)
	}
	found := map[string]cooked.Sampler{}
	for _, key := range slices.Sorted(maps.Keys(given)) { // An array sorts before its elements.
		sampler, used := c.sampler(key, given[key]), false
		for _, name := range names {
			if m := indexed().FindStringSubmatch(name); name == key || m != nil && m[1] == key {
				found[name], used = sampler, true
			}
		}
		if !used {
			c.fail(suggest(key, names), "samplers: textures has no %q", key)
		}
	}
	return found
}

func (c *checker) sampler(name string, value any) (s cooked.Sampler) {
	given, ok := value.(map[string]any)
	if !ok {
		c.fail(`write it as in {"filter": "nearest", "wrap": "clamp"}`, "samplers: %q is no dict", name)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(samplerKeys, key) {
			c.fail(suggest(key, samplerKeys), "samplers: %q has no setting %q", name, key)
		}
	}
	for _, key := range samplerKeys {
		if given[key] == nil {
			continue
		}
		word := fmt.Sprint(given[key])
		if choices, ok := setSampler(&s, key, word); !ok {
			c.fail("use "+choices, "samplers: the %s of %q cannot be %.60q", key, name, word)
		}
	}
	return s
}

func setSampler(s *cooked.Sampler, key, word string) (choices string, ok bool) {
	const filters, wraps = "linear or nearest", "repeat, clamp or mirror"
	filter, isFilter := cooked.ParseSamplerFilter(word)
	mips, isMips := cooked.ParseSamplerMipFilter(word)
	wrap, isWrap := cooked.ParseSamplerWrap(word)
	switch key {
	case "filter":
		s.MagFilter, s.MinFilter, s.MipFilter = filter, filter, mips
	case "mag_filter":
		s.MagFilter = filter
	case "min_filter":
		s.MinFilter = filter
	case "mip_filter":
		s.MipFilter = mips
		return "linear, nearest or none", isMips
	default:
		if key != "wrap_v" {
			s.WrapU = wrap
		}
		if key != "wrap_u" {
			s.WrapV = wrap
		}
		return wraps, isWrap
	}
	return filters, isFilter
}
