package runtime_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv/ctest"
)

// exam is questions for testdata/crypto.c, with their answers.
type exam struct {
	*rand.ChaCha8
	questions      []byte
	about, answers []string
}

func (e *exam) ask(about string, kind byte, data []byte, answer string) {
	e.questions = append(e.questions, littleEndian(kind, uint32(len(data)), data)...)
	e.about, e.answers = append(e.about, about), append(e.answers, answer)
}

func (e *exam) random(size int) []byte {
	b := make([]byte, size)
	_, _ = e.Read(b)
	return b
}

func (e *exam) hashes() {
	for size := range 300 {
		data := e.random(size + size/299*100_000)
		e.ask(fmt.Sprint("SHA-256 of ", len(data)), '2', data, strings.Repeat(fmt.Sprintf("%x", sha256.Sum256(data)), 2))
		data = append(e.random(64), data...)
		e.ask(fmt.Sprint("SHA-512 of ", len(data)), '5', data, fmt.Sprintf("%x", sha512.Sum512(data)))
	}
}

var (
	fieldPrime, _ = new(big.Int).SetString("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed", 16)
	groupOrder, _ = new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
)

func fromLittle(b []byte) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	return new(big.Int).SetBytes(b)
}

func toLittle(n *big.Int) []byte {
	b := n.FillBytes(make([]byte, 32))
	slices.Reverse(b)
	return b
}

// field asks about the values at which carries go wrong, which random signatures never meet.
func (e *exam) field() {
	limit := new(big.Int).Lsh(big.NewInt(1), 256)
	values := []*big.Int{fromLittle(e.random(32)), groupOrder}
	for _, near := range []*big.Int{limit, fieldPrime, new(big.Int).Lsh(fieldPrime, 1), big.NewInt(1 << 32)} {
		for _, by := range []int64{-19, -1, 0, 1, 37} {
			n := new(big.Int).Add(near, big.NewInt(by))
			values = append(values, n.Mod(n, limit))
		}
	}
	for _, a := range values {
		for _, b := range values {
			data, answer := append(toLittle(a), toLittle(b)...), ""
			for _, n := range []*big.Int{new(big.Int).Add(a, b), new(big.Int).Sub(a, b), new(big.Int).Mul(a, b)} {
				answer += fmt.Sprintf("%064x", n.Mod(n, fieldPrime))
			}
			answer += fmt.Sprintf("%064x", new(big.Int).Mod(fromLittle(data), groupOrder))
			e.ask(fmt.Sprintf("arithmetic on %x and %x", a, b), 'f', data, answer)
		}
	}
}

// verify asks about a key, a signature and a message, one after another, and returns Go's answer.
func (e *exam) verify(about string, data []byte) bool {
	valid := ed25519.Verify(data[:32], data[96:], data[32:96])
	e.ask(fmt.Sprintf("%s, %x", about, data), 'v', data, fmt.Sprint(valid))
	return valid
}

func (e *exam) signatures(t *testing.T, count int) {
	// RFC 8032, 7.1: tests 1, 2 and 3.
	for _, text := range []string{
		"d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a" +
			"e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155" +
			"5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
		"3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c" +
			"92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da" +
			"085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00" + "72",
		"fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025" +
			"6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac" +
			"18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a" + "af82",
	} {
		if data, _ := hex.DecodeString(text); !e.verify("RFC 8032", data) {
			t.Fatal("a vector is mistyped:", text)
		}
	}
	for i := range count {
		key, message := ed25519.NewKeyFromSeed(e.random(32)), e.random(i*7%200+1)
		data := slices.Concat(key[32:], ed25519.Sign(key, message), message)
		e.verify("a sound signature", data)
		e.verify("S plus the order", slices.Concat(data[:64], toLittle(new(big.Int).Add(fromLittle(data[64:96]), groupOrder)), message))
		for _, at := range []int{i % 32, 32 + i%32, 64 + i%32, len(data) - 1} {
			mangled := slices.Clone(data)
			mangled[at] ^= 1 << (e.Uint64() % 8)
			e.verify("a flipped bit", mangled)
		}
		data[31+i%2*32] ^= 0x80
		e.verify("the other sign of x", data)
	}
}

// weakKeys asks about signatures that Go takes, for keys of small order in each of their forms.
func (e *exam) weakKeys() {
	eighth, _ := new(big.Int).SetString("05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826", 16)
	one := big.NewInt(1)
	for _, y := range []*big.Int{
		new(big.Int), one, eighth, new(big.Int).Sub(fieldPrime, eighth),
		new(big.Int).Sub(fieldPrime, one), fieldPrime, new(big.Int).Add(fieldPrime, one),
	} {
		for _, sign := range []byte{0, 0x80} {
			key, signature, message := toLittle(y), append(toLittle(one), make([]byte, 32)...), e.random(8)
			for key[31] |= sign; !ed25519.Verify(key, message, signature); {
				message = e.random(8)
			}
			e.ask(fmt.Sprintf("the weak key %x", key), 'v', slices.Concat(key, signature, message), "false")
		}
	}
}

func TestHashesAndEd25519AgreeWithGo(t *testing.T) {
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		e := &exam{ChaCha8: rand.NewChaCha8(sha256.Sum256([]byte(m.Name)))}
		e.hashes()
		e.field()
		e.signatures(t, 12)
		e.weakKeys()
		path := filepath.Join(t.TempDir(), "questions")
		check(t, os.WriteFile(path, e.questions, 0o666))
		args := []string{"testdata/crypto.c"}
		if m == ctest.ARM64 {
			args = append(args, "-march=armv8-a+crypto")
		}
		got := strings.Fields(m.BuildWith(t, ctest.Options{Without: []string{"sha256.c", "ed25519.c"}}, args...).Run(t, path))
		if len(got) != 1+len(e.answers) || m == ctest.ARM64 && got[0] != "hardware" {
			t.Fatalf("got %d answers to %d questions, from %s SHA-256", len(got)-1, len(e.answers), got[0])
		}
		t.Log(got[0], "SHA-256")
		for i, want := range e.answers {
			if got[1+i] != want {
				t.Errorf("%s: got %s, want %s", e.about[i], got[1+i], want)
			}
		}
	})
}
