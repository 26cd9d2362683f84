package diag

import "testing"

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"textrue": "texture", "MODEL": "model", "modal": "modal", "mode": "model", "sound": "", "": ""} {
		if got := Nearest(word, []string{"texture", "model", "modal"}); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

// edits is distance by its definition, with no short cut.
func edits(a, b string) int {
	if a == "" || b == "" {
		return len(a) + len(b)
	}
	n := edits(a[1:], b[1:])
	if a[0] != b[0] {
		n++
	}
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		n = min(n, edits(a[2:], b[2:])+1)
	}
	return min(n, edits(a[1:], b)+1, edits(a, b[1:])+1)
}

func TestShortCutsKeepTheDistance(t *testing.T) {
	words := []string{""}
	for i := 0; len(words[i]) < 4; i++ {
		words = append(words, words[i]+"a", words[i]+"b", words[i]+"c")
	}
	for _, a := range words {
		for _, b := range words {
			want := edits(a, b)
			for limit := range 4 {
				if got := distance(a, b, limit); min(got, limit+1) != min(want, limit+1) {
					t.Fatalf("%q to %q within %d: got %d, want %d", a, b, limit, got, want)
				}
			}
		}
	}
}
