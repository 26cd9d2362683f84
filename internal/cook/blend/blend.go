// Package blend holds the script that makes Blender export a .blend file, and reads
// what that reports. export.py describes both.
package blend

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/abuild/abuild/internal/cook"
)

//go:embed export.py
var script []byte

// Cookers are those that the model rule needs for .blend files.
var Cookers = []*cook.Cooker{
	{Name: "blend_script", Kind: "BlendScript", Prepare: cook.NoOptions, Estimate: small, Cook: writeScript},
	{Name: "blend_report", Kind: "BlendReport", Prepare: cook.NoOptions, Estimate: small, Cook: readReport},
}

func small(*cook.Job) int64 { return 1 << 20 }

// writeScript makes the script a file like any other, which a command can take and
// whose bytes are in that command's key.
func writeScript(job *cook.Job) error {
	if err := job.Expect(0, 1); err != nil {
		return err
	}
	_, err := job.Outputs[0].WriteAt(script, 0)
	return err
}

// readReport makes a report's error or warning the source's own, and writes its needs.
func readReport(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	var report struct {
		Error, Warning string
		Needs          json.RawMessage
	}
	if err := json.NewDecoder(job.Inputs[0]).Decode(&report); err != nil {
		return err
	}
	if report.Error != "" {
		return problem(report.Error)
	} else if report.Warning != "" {
		job.Warn(*problem(report.Warning))
	}
	_, err := job.Outputs[0].WriteAt(report.Needs, 0)
	return err
}

func problem(lines string) *cook.Problem {
	text, fix, _ := strings.Cut(lines, "\n")
	return &cook.Problem{Text: text, Fix: fix}
}
