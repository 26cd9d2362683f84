package sandbox

import "github.com/abuild/abuild/sandbox/internal/view"

// UseSeatbelt gives a Linux machine macOS's backend, with a stand-in for sandbox-exec.
func (s *Sandbox) UseSeatbelt(sandboxExec string) {
	s.host = newSeatbeltHost(s, sandboxExec, view.Linux)
}
