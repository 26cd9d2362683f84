//go:build unix && !linux && !darwin

package stamp

func isOnFAT(string) bool { return false }
