//go:build !windows

package program

func registeredPythons() []string { return nil }
