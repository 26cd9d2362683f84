package shader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/source/glsl"
)

func readSource(job *cook.Job, index int) (glsl.File, error) {
	if job.Inputs[index].Size() > 0 { // An include may be empty.
		if err := job.CheckSource(index); err != nil {
			return nil, err
		}
	}
	data, err := readInput(job, index, glsl.MaxText)
	if err != nil {
		return nil, err
	}
	return glsl.Read(data, index)
}

var (
	stagePragma = lazy.Regexp(`(?m)^# ?pragma shader_stage ?\( ?(\w+)`)
	versionLine = lazy.Regexp(`(?m)^# ?version (\d+)(.*)`)
	onlyHLSL    = lazy.Regexp(`(?i:: ?SV_\w+)|\b(cbuffer|numthreads)\b`)
	subgroups   = lazy.Regexp(`\bGL_KHR_shader_subgroup|\bWave(Active|Prefix|Read|Get|Is)\w+ ?\(`)
)

func scan(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	file, err := readSource(job, 0)
	if _, bad := errors.AsType[*cook.Problem](err); err != nil && !bad {
		return err // What is wrong in the file is for flatten to report, if the file is reached.
	}
	text, stage := file.Text(), ""
	if m := stagePragma().FindStringSubmatch(text); m != nil {
		stage = m[1]
	}
	return cook.WriteJSON(job.Outputs[0], map[string]any{
		"includes": file.Includes(), "stage": stage, "guess": guessStages(text), "version": versionLine().MatchString(text),
		"hlsl": onlyHLSL().MatchString(text), "subgroups": subgroups().MatchString(text),
	})
}

type textOptions struct {
	Stage    string            `json:"stage"`
	HLSL     bool              `json:"hlsl"`
	Entry    string            `json:"entry"`
	Includes []map[string]int  `json:"includes"`
	Defines  map[string]string `json:"defines"`
	Variant  string            `json:"variant"`
}

var (
	identifier = lazy.Regexp(`^[A-Za-z_]\w*$`)
	macroName  = lazy.Regexp(`^[A-Za-z_]\w*(\([\w, ]*\))?$`)
	// A value must not reach past its own line.
	unfitValue = lazy.Regexp(`[\x00\r\n]|/\*|\\$`)
)

func prepareText(raw []byte, _ cook.Platform) ([]byte, error) {
	var o textOptions
	if err := cook.DecodeOptions(raw, &o); err != nil {
		return nil, err
	}
	if o.Entry != "" && !identifier().MatchString(o.Entry) {
		return nil, fmt.Errorf("entry %q is not the name of a function", o.Entry)
	}
	subject := "defines"
	if o.Variant != "" {
		subject = "variants: " + o.Variant
	}
	for _, name := range slices.Sorted(maps.Keys(o.Defines)) {
		if !macroName().MatchString(name) {
			return nil, diag.Errorf("", "%s: %q is not the name of a macro", subject, name).WithFix(`use letters, digits and _, as in "FOG" or "N=4"`)
		}
		if unfitValue().MatchString(o.Defines[name]) {
			return nil, diag.Errorf("", "%s: the value of %s is not one line of code", subject, name).WithFix("leave out line breaks, comments and a last backslash")
		}
	}
	for _, includes := range o.Includes {
		for _, index := range includes {
			if index < 0 || index >= len(o.Includes) {
				return nil, errors.New("includes names a file that is not among the inputs")
			}
		}
	}
	return json.Marshal(o)
}

// flatten writes the text, and for each of its lines the file and line that it is
// from. They are apart so that a comment changes only the second.
func flatten(job *cook.Job) error {
	var o textOptions
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return err
	}
	if err := job.Expect(max(len(o.Includes), 1), 2); err != nil {
		return err
	}
	text, err := compilable(job, &o)
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		return new(inVariant(*p, o.Variant))
	} else if err != nil {
		return err
	}
	origins := make([]origin, len(text))
	for i, line := range text {
		origins[i] = origin{line.File, line.Number}
	}
	_, err = job.Outputs[0].WriteAt([]byte(text.Text()), 0)
	return cmp.Or(err, cook.WriteJSON(job.Outputs[1], origins))
}

func compilable(job *cook.Job, o *textOptions) (glsl.File, error) {
	if err := job.CheckSource(0); err != nil {
		return nil, err
	}
	files := make([]glsl.File, len(job.Inputs))
	unreadable := map[string]error{}
	for i := range files {
		var err error
		if files[i], err = readSource(job, i); err != nil {
			// It counts only if it is included, which this line in the text will show.
			marker := fmt.Sprintf("\x00%d", i)
			files[i], unreadable[marker] = glsl.File{{Text: marker}}, err
		}
	}
	defines := map[string]string{"ABUILD_" + strings.ToUpper(o.Stage): "1"}
	maps.Copy(defines, o.Defines)
	if len(o.Includes) == 0 {
		o.Includes = []map[string]int{nil}
	}
	text, err := glsl.Flatten(files, o.Includes, defines)
	for _, line := range text {
		err = cmp.Or(unreadable[line.Text], err)
	}
	if err != nil {
		return nil, err
	}
	if !o.HLSL {
		text = forVulkan(text, o.Stage)
	}
	return text, nameEntryMain(text, o)
}
