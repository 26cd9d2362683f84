//go:build !unix

package cache

import "os"

func rename(from, to string) error { return os.Rename(from, to) }
