package sandbox

// Confines reports whether a command here is really kept from the files that the mode
// hides. It probes the machine if no command has run yet.
func (s *Sandbox) Confines() bool { return s.confines() }
