package main

import (
	"fmt"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/units"
)

func seconds(s float64) string {
	if s < 10 {
		return fmt.Sprintf("%.3g s", s)
	}
	return fmt.Sprintf("%.1f s", s)
}

func size(bytes float64) string { return units.Size(int64(bytes)) }

// row prints one comparison.
func row(work string, show func(float64) string, ours float64, peer string, theirs, goal float64) {
	fmt.Printf("| %s | %s | %s %s | %.2f | ≤ %g | %s |\n", work, show(ours), peer, show(theirs), ours/theirs, goal, harness.Verdict(ours <= goal*theirs))
}
