package privatekey

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestOnlyPrivateKeysAreFoundHoweverTheyAreSaved(t *testing.T) {
	for seed := range 256 {
		key := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(seed)}, ed25519.SeedSize))
		private, _ := x509.MarshalPKCS8PrivateKey(key)
		public, _ := x509.MarshalPKIXPublicKey(key.Public())
		for kind, der := range map[string][]byte{"PRIVATE KEY": private, "PUBLIC KEY": public} {
			text := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
			forms := [][]byte{der, text, fmt.Appendf(nil, "PAK_KEY=%q", text)}
			for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
				wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
				forms = append(forms, wide)
			}
			for _, before := range []string{"", "\n", "\r\n"} {
				forms = append(forms, base64.StdEncoding.AppendEncode(nil, append([]byte(before), text...)))
			}
			for _, form := range forms {
				if In(form) != (kind == "PRIVATE KEY") {
					t.Fatalf("got %v for this %s: %q", In(form), kind, form)
				}
			}
		}
	}
}
