package sandbox

import "github.com/abuild/abuild/sandbox/internal/stage"

func (s *Sandbox) advise(_ *Command, exit stage.Exit) []string {
	return exit.Changed
}
