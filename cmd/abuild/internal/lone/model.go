package lone

import (
	"context"
	"fmt"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/export"
	"github.com/abuild/abuild/sandbox"
)

// Model cooks a model into a GLB of what a game would get, or into a pak.
func (j *Job) Model(ctx context.Context, d *driver.Driver) error {
	if err := j.checkOutput("model", ".glb", ".pak"); err != nil {
		return err
	}
	// Only a converter runs a command. Cooks are quickest in this process.
	if extension := extensionOf(j.Input); extension != ".fbx" && extension != ".blend" && !d.Typed.Changed("sandbox") {
		d.Sandbox = sandbox.Off
	}
	return j.byRule(ctx, d, "model", func(paks *export.Paks, name string) error {
		format, _ := export.FormatOf(j.Output)
		glb, err := paks.Export(ctx, name, export.Request{Format: format})
		if err != nil {
			return fmt.Errorf("%s: %w", j.Input, err)
		}
		return atomicfile.WriteBytes(j.Output, glb)
	})
}
