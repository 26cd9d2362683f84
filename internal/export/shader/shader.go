// Package shader gives a cooked shader's code back as files.
package shader

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
)

// StageIn returns the stage that a file's name asks for, as x.vert.spv does, or 0.
func StageIn(name string) int {
	words := strings.Split(strings.ToLower(name), ".")
	if len(words) < 3 {
		return 0
	}
	if i := slices.Index([]string{"vert", "tesc", "tese", "geom", "frag", "comp"}, words[len(words)-2]); i >= 0 {
		return 1 << i
	}
	return 0
}

// read returns the stage of a mask, or the last for 0.
func read(data []byte, mask int) (cooked.ShaderLanguage, *cooked.ShaderStage, error) {
	s, err := cooked.ReadShader(data)
	if err != nil {
		return 0, nil, err
	}
	for _, stage := range slices.Backward(s.Stages) {
		if mask == 0 || int(stage.Stage) == mask {
			return s.Language, &stage, nil
		}
	}
	return 0, nil, diag.Errorf("", "it lacks the stage that the file's name asks for").WithFix("leave the stage out of the name")
}

// SPIRV returns a stage's module, little-endian.
func SPIRV(data []byte, mask int) ([]byte, error) {
	_, stage, err := read(data, mask)
	if err != nil {
		return nil, err
	}
	if len(stage.Spirv.Items) == 0 {
		return nil, diag.Errorf("", "it was cooked without its SPIR-V").WithFix("set keep_spirv, or export it as .glsl or .metal")
	}
	return binary.Append(nil, binary.LittleEndian, stage.Spirv.Items)
}

// Text returns a stage's translation, which must be in this language.
func Text(data []byte, mask int, want cooked.ShaderLanguage) ([]byte, error) {
	language, stage, err := read(data, mask)
	if err != nil {
		return nil, err
	}
	if language != want {
		extension := []string{".spv", ".glsl", ".metal"}[language]
		return nil, diag.Errorf("", "its platform's shader_language is %s, not %s", language, want).WithFix("export it as %s", extension)
	}
	return bytes.TrimSuffix(stage.Text.Items, []byte{0}), nil
}
