package graph

import (
	"os"
	"path/filepath"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/program"
)

func (b *builder) locateShell() (*program.Tool, error) {
	if !plan.OnWindows {
		return program.Shell()
	}
	if path := b.Tools["sh"]; path != "" {
		return program.FindTool("sh", layout.ExpandHome(path), nil)
	}
	tool, err := program.Shell()
	if err != nil {
		err = diag.From(err).WithFix("give it `cmd_bat` (a rule's `command_bat`), install Git for Windows, or say where sh is under [tools] in %s",
			layout.LocalSettings)
	}
	return tool, err
}

// besideShell returns the shell's own copy of a script's tool on Windows, or "". Git keeps
// those off the PATH, where `sort` and `find` are other programs.
func (b *builder) besideShell(s *plan.Tool) string {
	if !s.BesideShell || s.Program != s.Name() {
		return ""
	}
	sh, err := b.locateShell()
	if err != nil {
		return ""
	}
	path := filepath.Join(filepath.Dir(sh.Program), s.Program+".exe")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}
