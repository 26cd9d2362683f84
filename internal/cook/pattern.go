package cook

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression on first use. Every build and every worker
// starts with all the cookers linked in, and most need none of their patterns.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
