package pak_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/abuild/abuild/internal/testenv/paktest"
	"github.com/abuild/abuild/pak"
)

// An edit makes one release of another. Every payload is unlike every other.
type edit struct {
	pak.Options
	signed                 bool
	kept, changed, deleted int
	size                   int // of each changed entry, 4 or more
	name, references       int // bytes of each name, and references of each changed entry
}

// overhead returns the bytes of the patch, less those of the changed entries.
func (e edit) overhead(t *testing.T) int {
	release := func(version, count int) []byte {
		entries, payloads := make([]pak.Entry, count), make([][]byte, count)
		for i := range entries {
			entries[i] = pak.Entry{Name: fmt.Sprintf("%0*d", e.name, i), Type: "texture"}
			payloads[i] = binary.LittleEndian.AppendUint32(nil, uint32(i))
			if i < e.changed && version == 1 {
				payloads[i] = append(binary.LittleEndian.AppendUint32(nil, ^uint32(i)), make([]byte, e.size-4)...)
				for range e.references {
					entries[i].References = append(entries[i].References, pak.Reference{Name: entries[0].Name})
				}
			}
		}
		var b bytes.Buffer
		check(t, pak.Write(&b, e.Options, entries, payloads))
		return b.Bytes()
	}
	e.Platform = "android"
	patch := paktest.Patch(t, paktest.Open(t, release(0, e.changed+e.kept+e.deleted)), release(1, e.changed+e.kept))
	if got := paktest.Open(t, patch).Len(); got != e.changed {
		t.Fatalf("%+v: the patch has %d entries", e, got)
	}
	if e.signed {
		patch = paktest.Signed(t, patch, 1)
	}
	return len(patch) - e.changed*e.size
}

// promised is 1% and one page.
func (e edit) promised() int { return e.changed*e.size/100 + 4096 }

func TestAPatchIsWhatChangedAndOnePercentAndAPage(t *testing.T) {
	var edits []edit
	for _, o := range []pak.Options{{}, {Alignment: 1}, {Alignment: 1 << 20}, {PageSize: 16384, BigEndian: true}, {StripNames: true, PageSize: 1 << 20}} {
		for _, size := range []int{17, 65537} {
			for _, changed := range []int{0, 1, 3} {
				edits = append(edits, edit{Options: o, signed: true, kept: 1, changed: changed, deleted: 1, size: size, name: 40})
			}
		}
	}
	// These are the ends that docs/paks.md gives.
	edits = append(edits,
		edit{signed: true, kept: 20_000, changed: 1, size: 3<<20 + 1, name: 40},
		edit{signed: true, changed: 16, size: 17, name: 40},
		edit{changed: 20, size: 17, name: 40},
		edit{signed: true, changed: 257, size: 21<<10 + 1, name: 40},
		edit{changed: 257, size: 18<<10 + 1, name: 40},
		edit{signed: true, deleted: 420, name: 40},
	)
	for _, e := range edits {
		if got := e.overhead(t); got > e.promised() {
			t.Errorf("%+v: took %d bytes more than its entries, and may take %d", e, got, e.promised())
		}
	}
}

// Many small changes cost more than 1%, and docs/paks.md says how much.
func TestTheIndexOfAPatchIsAsDocumented(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		e := edit{
			signed: random.IntN(2) == 0, kept: 1, changed: 1<<random.IntN(10) + random.IntN(3) - 1, deleted: random.IntN(1 << random.IntN(11)),
			size: 4 + random.IntN(1<<random.IntN(12)), name: 4 + random.IntN(100), references: random.IntN(1 << random.IntN(6)),
		}
		each := 128
		if e.signed {
			each = 163
		}
		index := e.changed*(each+e.name+9*e.references) + 8*e.deleted
		if got, most := e.overhead(t), 640+index*102/100+e.changed*e.size/5000; got > most || got < most/2 {
			t.Errorf("%+v: took %d bytes more than its entries, where the most is %d", e, got, most)
		}
	}
}
