// Package lazy puts off what would else be done at start-up. Every build and every
// worker starts with all of abuild linked in, and needs little of it.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a regular expression on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
