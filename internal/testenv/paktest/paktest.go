// Package paktest makes paks for the tests of patches and signatures, which the
// Go reader and the C runtime share.
package paktest

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/abuild/abuild/pak"
)

// Names is how many names a history draws on. Name i is Name(i).
const Names = 24

// Name is one that a history may use.
func Name(i int) string { return fmt.Sprintf("dir%d/asset%d.bin", i%3, i) }

// Key returns a private key that tests can make again, and so protects nothing.
func Key(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

// Public returns the public half of Key(seed).
func Public(seed byte) ed25519.PublicKey { return Key(seed).Public().(ed25519.PublicKey) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Open reads a pak in memory, with patches over it.
func Open(t testing.TB, file []byte, patches ...[]byte) *pak.Reader {
	t.Helper()
	r, err := pak.NewReader(bytes.NewReader(file), int64(len(file)))
	check(t, err)
	for _, patch := range patches {
		r, err = r.Apply(Open(t, patch))
		check(t, err)
	}
	return r
}

// Signed returns a pak signed with Key(seed).
func Signed(t testing.TB, file []byte, seed byte) []byte {
	t.Helper()
	var b bytes.Buffer
	check(t, pak.Sign(t.Context(), &b, Open(t, file), Key(seed)))
	return b.Bytes()
}

// Patch returns the patch from one pak to another.
func Patch(t testing.TB, older *pak.Reader, newer []byte) []byte {
	t.Helper()
	var b bytes.Buffer
	check(t, pak.WritePatch(t.Context(), &b, older, Open(t, newer)))
	return b.Bytes()
}

type asset struct {
	pak.Entry
	payload []byte
}

type project struct {
	*rand.Rand
	options      pak.Options
	compressions []pak.Compression
	assets       [Names]asset // with no name where there is none
}

// History returns the releases of a pak, each a few edits from the last. The edits
// are of every kind that a patch must carry. Entries use the given compressions.
func History(t testing.TB, seed uint64, releases int, bigEndian bool, compressions ...pak.Compression) (paks [][]byte) {
	t.Helper()
	p := &project{Rand: rand.New(rand.NewPCG(seed, 0)), compressions: compressions}
	p.options = pak.Options{Platform: "test", BigEndian: bigEndian, StripNames: seed%4 == 3}
	for range p.IntN(2 * Names) {
		p.add(p.IntN(Names))
	}
	for range releases {
		paks = append(paks, p.build(t))
		for range p.IntN(12) {
			p.edit()
		}
	}
	return paks
}

func oneOf[T any](p *project, values ...T) T { return values[p.IntN(len(values))] }

func (p *project) payload() []byte {
	size := oneOf(p, 0, 1, 17, 17, 600, 600, 5000)
	if p.IntN(30) == 0 {
		size = oneOf(p, 65536, 262144, 262145, 600_000)
	}
	// So few kinds that entries come to share their bytes, and to get old ones back.
	return bytes.Repeat([]byte{byte(p.IntN(4)), 'b', 'c'}, size/3+1)[:size]
}

func (p *project) add(i int) {
	p.assets[i] = asset{pak.Entry{Name: Name(i), Type: "raw", Compression: oneOf(p, p.compressions...)}, p.payload()}
	p.refer(&p.assets[i])
}

func (p *project) refer(a *asset) {
	a.References = nil
	for range p.IntN(4) {
		a.References = append(a.References, pak.Reference{Name: Name(p.IntN(Names)), Mode: pak.Mode(p.IntN(3))})
	}
}

func (p *project) edit() {
	i, k := p.IntN(Names), p.IntN(Names)
	a, other := &p.assets[i], &p.assets[k]
	if a.Name == "" {
		p.add(i)
		return
	}
	switch p.IntN(12) {
	case 0, 1:
		*a = asset{}
	case 2, 3:
		a.payload = p.payload()
	case 4:
		p.refer(a)
	case 5:
		a.Type = oneOf(p, "raw", "script", "dialogue")
	case 6:
		a.GUID = pak.GUIDOf(fmt.Sprint(p.Uint64()))
	case 7:
		a.Compression = oneOf(p, p.compressions...)
	case 8: // A move, which keeps a pinned GUID.
		moved := *a
		*a, moved.Name = asset{}, Name(k)
		*other = moved
	case 9:
		if other.Name != "" {
			a.GUID, other.GUID = pak.GUIDOf(fmt.Sprint(p.Uint64())), a.GUID
		}
	case 10:
		p.options.Bases = oneOf(p, nil, []string{"core.pak"}, []string{"a.pak", "b.pak"})
	case 11:
		p.options.Alignment, p.options.PageSize = oneOf(p, 1, 4, 16, 256), oneOf(p, 0, 4096, 16384)
		p.options.StripNames = p.options.StripNames != (p.IntN(4) == 0)
	}
}

func (p *project) build(t testing.TB) []byte {
	var entries []pak.Entry
	var payloads [][]byte
	for _, a := range p.assets {
		if a.Name == "" {
			continue
		}
		a.References = slices.Clone(a.References)
		for k, ref := range a.References {
			if len(p.options.Bases) == 0 && !slices.ContainsFunc(p.assets[:], func(a asset) bool { return a.Name == ref.Name }) {
				a.References[k].Mode = pak.External
			}
		}
		entries, payloads = append(entries, a.Entry), append(payloads, a.payload)
	}
	var b bytes.Buffer
	check(t, pak.Write(&b, p.options, entries, payloads))
	return b.Bytes()
}
