//go:build !linux

package texture

// returnPages does nothing here, so a buffer's unwanted part stays until all is freed.
func returnPages([]byte) {}
