package runtime_test

import (
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

func TestShadersAreChecked(t *testing.T) {
	t.Parallel()
	shaderLoads().run(t)
}

func shaderLoads() (l loads) {
	shader := func(edit func(*cooked.Shader, *cooked.ShaderStage), fault string) {
		s := &cooked.Shader{
			Language:  cooked.ShaderLanguageSpirv,
			Resources: []cooked.ShaderResource{{Name: "albedo", Kind: cooked.ShaderResourceKindSampledTexture, Count: 1}},
			Stages: []cooked.ShaderStage{{
				Stage: cooked.ShaderStageMaskFragment, Spirv: cooked.BulkOf(make([]uint32, 5)), Slots: []cooked.ShaderSlot{{Sampler: -1}},
			}},
		}
		edit(s, &s.Stages[0])
		l.add("shader", s, fault)
	}
	shader(func(*cooked.Shader, *cooked.ShaderStage) {}, "")
	shader(func(s *cooked.Shader, _ *cooked.ShaderStage) { s.Stages = nil }, "Shader.stages")
	shader(func(s *cooked.Shader, _ *cooked.ShaderStage) { s.Language = cooked.ShaderLanguageMetal }, "ShaderStage.text")
	shader(func(_ *cooked.Shader, s *cooked.ShaderStage) { s.Stage = 0 }, "ShaderStage.stage")
	shader(func(_ *cooked.Shader, s *cooked.ShaderStage) { s.Stage |= cooked.ShaderStageMaskVertex }, "ShaderStage.stage")
	shader(func(_ *cooked.Shader, s *cooked.ShaderStage) { s.Spirv = cooked.BulkOf([]uint32{}) }, "ShaderStage.spirv")
	shader(func(_ *cooked.Shader, s *cooked.ShaderStage) { s.Slots[0].Resource = 1 }, "ShaderSlot.resource")
	for _, sampler := range []int32{-2, 1} {
		shader(func(_ *cooked.Shader, s *cooked.ShaderStage) { s.Slots[0].Sampler = sampler }, "ShaderSlot.sampler")
	}
	return l
}
