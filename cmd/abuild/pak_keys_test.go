package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/internal/testenv"
)

func TestKeysAndSignaturesAgreeWithOpenSSL(t *testing.T) {
	openssl, dir := testenv.Program(t, "openssl"), t.TempDir()
	call := func(program string, args ...string) []byte {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return out
	}
	read := func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return data
	}
	write := func(name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	if !bytes.Contains(call(openssl, "version"), []byte("OpenSSL 3")) {
		testenv.Missing(t, "OpenSSL 3, for Ed25519")
	}

	call("abuild", "pak", "keygen", "ours.pem")
	if !bytes.Equal(call(openssl, "pkey", "-in", "ours.pem"), read("ours.pem")) ||
		!bytes.Equal(call(openssl, "pkey", "-in", "ours.pem", "-pubout"), read("ours.pub.pem")) {
		t.Error("openssl writes our keys otherwise")
	}

	// As Notepad might leave it, with the text that -text adds.
	key := call(openssl, "genpkey", "-algorithm", "ed25519", "-text")
	write("theirs.pem", append([]byte("\ufeff"), bytes.ReplaceAll(key, []byte("\n"), []byte("\r\n"))...))
	call(openssl, "pkey", "-in", write("plain.pem", key), "-pubout", "-out", "theirs.pub.pem")
	call("abuild", "pak", "sign", testenv.Repo("pak", "testdata", "v1_little.pak"), "--key", "theirs.pem", "-o", "a.pak")
	call("abuild", "pak", "verify", "a.pak", "--key", write("both.pem", slices.Concat(read("ours.pub.pem"), read("theirs.pub.pem"))))

	// So small a pak has one level of hashes.
	file := read("a.pak")
	block := file[binary.LittleEndian.Uint64(file[64:]):]
	digest := sha256.Sum256(slices.Concat(file[:192], block[112:]))
	call(openssl, "pkeyutl", "-verify", "-pubin", "-inkey", "theirs.pub.pem", "-rawin",
		"-in", write("message", slices.Concat(block[:48], digest[:])), "-sigfile", write("signature", block[48:112]))

	for want, key := range map[string][]byte{
		"has a passphrase":     call(openssl, "pkey", "-in", "ours.pem", "-aes128", "-passout", "pass:word"),
		"not an Ed25519 key":   call(openssl, "genpkey", "-algorithm", "x25519"),
		"or a damaged one":     slices.Concat(read("ours.pub.pem"), read("ours.pem")[:60]),
		"several private keys": slices.Concat(read("ours.pem"), key),
		"at most 64 KiB":       make([]byte, 1<<20),
	} {
		if _, err := pakfile.ReadPrivateKey(filepath.Join(dir, write("wrong.pem", key))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
