package diag

import (
	"slices"
	"strings"
)

// Nearest returns the candidate that word is most likely a misspelling of, or
// "" if none is close.
func Nearest(word string, candidates []string) string {
	best, limit := "", len(word)/3+1
	lower := strings.ToLower(word)
	for _, c := range candidates {
		if len(c) > len(word)+limit || len(word) > len(c)+limit {
			continue
		}
		d := distance(lower, strings.ToLower(c), limit)
		if d < limit || d == limit && (best == "" || c < best) {
			best, limit = c, d
		}
	}
	return best
}

// Suggest sets m's fix to the nearest candidate if there is one, and returns m.
func (m *Message) Suggest(word string, candidates []string) *Message {
	if near := Nearest(word, candidates); near != "" {
		m.Fix = "did you mean " + near + "?"
	}
	return m
}

// distance counts insertions, deletions, replacements and swaps of neighbours. Where that
// is over limit, it returns some number that is too.
func distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	n := len(b) + 1
	rows := slices.Grow(make([]int, 0, 96), 3*n)[:3*n]
	older, old, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(old[j], row[j-1], old[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], old[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		if least := slices.Min(row); least > limit {
			return least
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
