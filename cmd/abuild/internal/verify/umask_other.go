//go:build !unix

package verify

// setUmask returns "", since this system has none.
func setUmask(int) string { return "" }
