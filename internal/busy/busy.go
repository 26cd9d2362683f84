// Package busy copes with files that another program has open. On Windows that keeps a
// file from being renamed or removed, and virus scanners and indexers open every new
// one for a moment. On other systems nothing is ever busy.
package busy

import (
	"os"
	"time"
)

// patience outlasts a scanner's look at a file, and is short enough to wait for in vain.
const patience = 2 * time.Second

// Retry calls op again, for a while, for as long as its error may mean a busy file.
func Retry(op func() error) error {
	start := time.Now()
	for wait := time.Millisecond; ; wait = min(2*wait, patience/16) {
		if err := op(); !mayBe(err) || time.Since(start) > patience {
			return err
		}
		time.Sleep(wait)
	}
}

// Rename is os.Rename with Retry.
func Rename(from, to string) error { return Retry(func() error { return os.Rename(from, to) }) }

// Remove is os.Remove with Retry.
func Remove(path string) error { return Retry(func() error { return os.Remove(path) }) }
