// Package blend holds the script that makes Blender export a .blend file.
package blend

import (
	_ "embed"

	"github.com/abuild/abuild/internal/cook"
)

//go:embed export.py
var script []byte

// Script has no input, and writes the script. That makes it a file like any other,
// which a command can take and whose bytes are in that command's key.
var Script = &cook.Cooker{
	Name: "blend_script", Kind: "BlendScript",
	Prepare: func(options []byte, _ cook.Platform) ([]byte, error) {
		return []byte("{}"), cook.DecodeOptions(options, &struct{}{})
	},
	Estimate: func(*cook.Job) int64 { return 0 },
	Cook: func(job *cook.Job) error {
		if err := job.Expect(0, 1); err != nil {
			return err
		}
		_, err := job.Outputs[0].WriteAt(script, 0)
		return err
	},
}
