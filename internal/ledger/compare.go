package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/abuild/abuild/internal/digest"
)

// Divergence is an action that made two things of the same inputs.
type Divergence struct {
	Action
	// Output is the first that differs. First or Second is nil if only one build made it.
	Output        string
	First, Second *Made
}

// Compare returns the causes of all that differs between two builds, each before any
// that needs it. An action that only passed a difference on is not among them.
func Compare(first, second *Ledger) (causes []Divergence) {
	twins := make(map[digest.Digest]*Action, len(second.Actions))
	for i := range second.Actions {
		twins[second.Actions[i].ID] = &second.Actions[i]
	}
	for _, a := range first.Actions {
		if twin := twins[a.ID]; twin != nil && twin.Key == a.Key {
			if d := diverge(a, twin); d != nil {
				causes = append(causes, *d)
			}
		}
	}
	return causes
}

func diverge(a Action, twin *Action) *Divergence {
	unmatched := make(map[string]*Made, len(twin.Made))
	for i := range twin.Made {
		unmatched[twin.Made[i].Name] = &twin.Made[i]
	}
	for i := range a.Made {
		x := &a.Made[i]
		if y := unmatched[x.Name]; y == nil || y.Digest != x.Digest || y.Executable != x.Executable {
			return &Divergence{a, x.Name, x, y}
		}
		delete(unmatched, x.Name)
	}
	if len(unmatched) == 0 {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(unmatched)))
	return &Divergence{a, name, nil, unmatched[name]}
}

// Excerpt is where two files first differ.
type Excerpt struct {
	Offset int64
	// First and Second are the bytes around that, from the offset From.
	From          int64
	First, Second []byte
}

// Locate reads two files up to their first difference, which may be the end of one.
func Locate(first, second string) (e Excerpt, err error) {
	const before, length, chunk = 16, 40, 1 << 16
	var files [2]*os.File
	for i, name := range []string{first, second} {
		if files[i], err = os.Open(name); err != nil {
			return e, err
		}
		defer files[i].Close()
	}
	buffers := [2][]byte{make([]byte, chunk), make([]byte, chunk)}
	read := func(i int, at int64, size int) []byte {
		n, readErr := files[i].ReadAt(buffers[i][:size], at)
		if !errors.Is(readErr, io.EOF) {
			err = cmp.Or(err, readErr)
		}
		return buffers[i][:n]
	}
	x, y := read(0, 0, chunk), read(1, 0, chunk)
	for len(x) == chunk && bytes.Equal(x, y) {
		e.Offset += chunk
		x, y = read(0, e.Offset, chunk), read(1, e.Offset, chunk)
	}
	for i := 0; i < min(len(x), len(y)) && x[i] == y[i]; i++ {
		e.Offset++
	}
	e.From = max(0, e.Offset-before)
	e.First, e.Second = bytes.Clone(read(0, e.From, length)), bytes.Clone(read(1, e.From, length))
	return e, err
}
