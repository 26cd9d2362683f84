//go:build !unix

package main

// setUmask returns "", since this system has none.
func setUmask(int) string { return "" }
