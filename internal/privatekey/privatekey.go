// Package privatekey recognises the kind of key that signs paks, so that a build
// can refuse one that reaches it by mistake.
package privatekey

import (
	"bytes"
	"slices"
)

// MaxFile is the size of the largest file that a key is read from.
const MaxFile = 64 << 10

// marks are what comes just before the seed of an Ed25519 key in PKCS #8, of either
// version. No public key has it.
var marks = [...]string{
	"\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20", // DER
	"BQYDK2VwBCIEI", // PEM
	"B\x00Q\x00Y\x00D\x00K\x002\x00V\x00w\x00B\x00C\x00I\x00E\x00I", // PEM in UTF-16
	// PEM in base64 again, as CI systems keep secrets, at each of its three phases.
	"QlFZREsyVndCQ0lF", "UVlESzJWd0JDSUVJ", "WURLMlZ3QkNJRU",
}

// In reports whether data holds an Ed25519 private key with no passphrase.
func In(data []byte) bool {
	return slices.ContainsFunc(marks[:], func(mark string) bool { return bytes.Contains(data, []byte(mark)) })
}
