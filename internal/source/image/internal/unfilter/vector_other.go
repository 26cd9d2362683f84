//go:build !amd64

package unfilter

func vectorRow(_ byte, _, _, _ []byte, _, _ int) bool { return false }
