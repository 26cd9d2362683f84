package pak

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"runtime"
	"slices"
	"testing"
)

// keptKey signed the paks in testdata.
var (
	keptKey    = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	keptPublic = keptKey.Public().(ed25519.PublicKey)
)

func signed(t *testing.T, file []byte, key ed25519.PrivateKey) []byte {
	var b bytes.Buffer
	if err := Sign(t.Context(), &b, must(opened(file))(t), key); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func patchOf(t *testing.T, older, newer []byte) []byte {
	var b bytes.Buffer
	if err := WritePatch(t.Context(), &b, must(opened(older))(t), must(opened(newer))(t)); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// readPatched does all that the verbs do to a pak with a patch, and returns what Verify says.
func readPatched(t *testing.T, file, patch []byte, keys ...ed25519.PublicKey) error {
	under, underErr := opened(file)
	r, err := opened(patch)
	if err = errors.Join(underErr, err); err == nil {
		r, err = under.Apply(r)
	}
	if err != nil {
		return err
	}
	entries, err := r.Entries()
	_, diffErr := Diff(r, under)
	errs := []error{err, diffErr}
	for _, e := range entries {
		_, idErr := r.Find(e.ID)
		_, guidErr := r.FindGUID(e.GUID)
		errs = append(errs, idErr, guidErr, r.Copy(t.Context(), io.Discard, e))
	}
	if err = r.Verify(t.Context(), keys...); err == nil {
		if missed := errors.Join(append(errs, WritePatch(t.Context(), io.Discard, r, under))...); missed != nil {
			t.Fatalf("Verify passed a chain that cannot be read: %v", missed)
		}
	}
	return err
}

// nextSample is what v1_patch.pak makes of v1_little.pak.
func nextSample(t *testing.T) []byte {
	entries, payloads := sample()
	entries[2].Name, payloads[4] = "text/moved.txt", []byte("hello again\n")
	entries[1].References = append(entries[1].References, Reference{Name: "levels/later.gltf", Mode: External})
	r := must(opened(kept(t, "v1_little.pak")))(t)
	// The kept entries are copied as they are stored, so that no compressor's version matters.
	for i := range entries {
		if old, err := r.Find(IDOf(entries[i].Name)); err == nil && old.Compression != None {
			entries[i], payloads[i] = old, kept(t, "v1_little.pak")[old.Offset:][:old.StoredSize]
		} else {
			payloads[i] = must(store(&entries[i], payloads[i]))(t)
		}
	}
	var b bytes.Buffer
	l := must(Lay(keptPaks["v1_little.pak"], entries, nil))(t)
	if err := l.write(&b, entries, func(i int) error { _, err := b.Write(payloads[i]); return err }); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// These files were written by the first release, and are never written again.
func TestKeptSignaturesAndPatches(t *testing.T) {
	older := kept(t, "v1_little.pak")
	if !bytes.Equal(signed(t, older, keptKey), kept(t, "v1_signed.pak")) {
		t.Error("signing gives other bytes")
	}
	if !bytes.Equal(signed(t, patchOf(t, older, nextSample(t)), keptKey), kept(t, "v1_patch.pak")) {
		t.Error("patching gives other bytes")
	}
	if err := readPatched(t, kept(t, "v1_signed.pak"), kept(t, "v1_patch.pak"), keptPublic); err != nil {
		t.Error(err)
	}
}

// This follows docs/pak-format.md, and shares no code with the writer.
func TestTheSignatureIsAsDocumented(t *testing.T) {
	entries, payloads := many(300), make([][]byte, 300)
	for i, size := range []int{262144, 262145, 7, 800_000, 262145} {
		payloads[i] = bytes.Repeat([]byte{byte(size)}, size)
	}
	file := must(written(Options{}, entries, payloads))(t)
	r := must(opened(file))(t)
	var level []byte
	hash := func(b []byte) []byte { h := sha256.Sum256(b); return h[:] }
	for page := range slices.Chunk(file[:r.index.headEnd], 4096) {
		level = append(level, hash(page)...)
	}
	later := make([]byte, 32*((len(file)+262143)/262144))
	for _, e := range must(r.Entries())(t) {
		stored := file[e.Offset:][:e.StoredSize]
		level = append(level, hash(stored[:min(len(stored), 262144)])...)
		for at := 262144; at < len(stored); at += 262144 {
			copy(later[32*((int(e.Offset)+at)/262144):], hash(stored[at:min(len(stored), at+262144)]))
		}
	}
	level = append(level, later...)
	levels := slices.Clone(level)
	for len(level) > 512 {
		var next []byte
		for group := range slices.Chunk(level, 512) {
			next = append(next, hash(group)...)
		}
		level, levels = next, append(levels, next...)
	}
	start := slices.Concat([]byte("ABSIG\r\n\x1a"), []byte{1, 7: 0}, keptPublic)
	signature := ed25519.Sign(keptKey, slices.Concat(start, hash(slices.Concat(file[:192], level))))
	if !bytes.Equal(signed(t, file, keptKey), slices.Concat(file, start, signature, levels)) {
		t.Error("the signed pak has other bytes")
	}
}

func TestDamageToASignedPakOrAPatchIsReported(t *testing.T) {
	older, patch := kept(t, "v1_signed.pak"), kept(t, "v1_patch.pak")
	unsignedPatch := patch[:binary.LittleEndian.Uint64(patch[64:])]
	for name, file := range map[string][]byte{
		"signed": older, "signed patch": patch, "patch": slices.Clone(unsignedPatch),
		"two levels": signed(t, must(written(Options{}, many(17), make([][]byte, 17)))(t), keptKey),
	} {
		if err := readAll(t, file); err != nil {
			t.Fatal(name, err)
		}
		for i := range file {
			file[i] ^= 1 << (i % 8)
			if readAll(t, file) == nil {
				t.Errorf("%s: a flip in byte %d passed", name, i)
			}
			file[i] ^= 1 << (i % 8)
			if r, err := opened(file[:i]); err == nil && r.Verify(t.Context(), keptPublic) == nil {
				t.Errorf("%s: the first %d bytes passed", name, i)
			}
		}
		if readAll(t, append(file, 0)) == nil {
			t.Errorf("%s: one more byte passed", name)
		}
	}
}

// Someone without the key can make the checksums right.
func TestChangesUnderRightChecksumsFailTheSignature(t *testing.T) {
	older, patch := kept(t, "v1_signed.pak"), kept(t, "v1_patch.pak")
	for i := range must(opened(patch))(t).index.pageSums.start {
		changed := slices.Clone(patch)
		changed[i] ^= 1 << (i % 8)
		if changed = resealed(changed); !bytes.Equal(changed, patch) && readPatched(t, older, changed, keptPublic) == nil {
			t.Errorf("a flip in byte %d passed", i)
		}
		_ = readPatched(t, older, changed[:len(changed)-levelsAt-int(must(opened(patch))(t).index.treeShape().size())])
	}

	one := func(text string) []byte {
		return must(written(Options{}, []Entry{named("a")}, [][]byte{[]byte(text)}))(t)
	}
	block := signed(t, one("gold: 1"), keptKey)[len(one("gold: 1")):]
	wantError(t, readAll(t, append(one("gold: 9"), block...)), "a does not match the signature")
}

func TestAPatchNeedsTheOldDigestToo(t *testing.T) {
	older := kept(t, "v1_little.pak")
	patch := patchOf(t, older, nextSample(t))
	must(opened(patch))(t).index.digests.of(patch)[0]++
	wantError(t, readPatched(t, older, resealed(patch)), "another pak with the same checksum")
}

func TestWhoseSignature(t *testing.T) {
	other := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	otherPublic := other.Public().(ed25519.PublicKey)
	verify := func(file []byte, keys ...ed25519.PublicKey) error {
		return must(opened(file))(t).Verify(t.Context(), keys...)
	}
	file := kept(t, "v1_signed.pak")
	wantError(t, verify(kept(t, "v1_little.pak"), keptPublic), "not signed")
	wantError(t, verify(kept(t, "v1_little.pak"), nil), "not signed")
	wantError(t, verify(file, otherPublic), "another key, "+hex.EncodeToString(keptPublic))
	if err := verify(file, otherPublic, keptPublic); err != nil {
		t.Error(err)
	}
	if !bytes.Equal(signed(t, file, other), signed(t, kept(t, "v1_little.pak"), other)) {
		t.Error("signing again kept something of the first signature")
	}

	// With the neutral point as key and as R, an S of zero fits every message.
	neutral, block := ed25519.PublicKey{1, 31: 0}, file[len(kept(t, "v1_little.pak")):]
	copy(block[len(blockStart):], slices.Concat(neutral, neutral, make([]byte, 32)))
	wantError(t, verify(file, neutral), "anyone can sign for")
}

// zeroTail is a file that goes on in zeros.
type zeroTail []byte

func (z zeroTail) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	copy(p, z[min(offset, int64(len(z))):])
	return len(p), nil
}

func TestSigningAndPatchingStream(t *testing.T) {
	const size = 64 << 20
	e := Entry{Name: "video", Type: "raw", Size: size, StoredSize: size, Checksum: checksum(make([]byte, size))}
	l := must(Lay(Options{}, []Entry{e}, nil))(t)
	r := must(NewReader(zeroTail(l.Head), l.Size))(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := errors.Join(Sign(t.Context(), io.Discard, r, keptKey),
		WritePatch(t.Context(), io.Discard, must(opened(kept(t, "v1_little.pak")))(t), r))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > size/3 {
		t.Errorf("allocated %d bytes: %v", used, err)
	}
}

func FuzzPatch(f *testing.F) {
	older, patch := kept(f, "v1_signed.pak"), kept(f, "v1_patch.pak")
	f.Add(patch)
	f.Add(patch[:binary.LittleEndian.Uint64(patch[64:])])
	f.Add(older)
	f.Fuzz(func(t *testing.T, changed []byte) {
		for _, file := range [][]byte{changed, resealed(changed)} {
			_ = readAll(t, file)
			if readPatched(t, older, file) == nil && readPatched(t, older, file, keptPublic) == nil && !bytes.Equal(file, patch) {
				t.Error("a changed patch passed for the signed one")
			}
		}
	})
}
