package pak

// A signature follows the pak and has no flag in its header. So signing changes
// neither a pak's identity nor any byte that a store's patcher has sent.

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/diag"
)

const (
	signatureMagic = "ABSIG\r\n\x1a"
	// blockStart is the magic, the scheme and its padding.
	blockStart  = signatureMagic + "\x01\x00\x00\x00\x00\x00\x00\x00"
	signatureAt = len(blockStart) + ed25519.PublicKeySize
	levelsAt    = signatureAt + ed25519.SignatureSize
)

// Sign verifies a pak or a patch, and writes it to w with a signature in place
// of any that it had. The same pak and key give the same bytes.
func Sign(ctx context.Context, w io.Writer, r *Reader, key ed25519.PrivateKey) error {
	switch {
	case len(key) != ed25519.PrivateKeySize:
		return errors.New("that is not an Ed25519 private key")
	case r.chain != nil:
		return errors.New("a pak and its patches are signed one at a time")
	}
	t, err := r.verifyFile(ctx, nil, true)
	if err != nil {
		return err
	}
	if err := r.copyStored(ctx, w, Entry{StoredSize: int64(r.index.FileSize)}); err != nil {
		return err
	}
	start := append([]byte(blockStart), key.Public().(ed25519.PublicKey)...)
	if _, err := w.Write(slices.Concat(start, ed25519.Sign(key, slices.Concat(start, t.digest[:])))); err != nil {
		return err
	}
	_, err = w.Write(t.levels)
	return err
}

// findSignature checks the shape of what follows the pak in a file of size
// bytes, and returns the key that it names.
func (x *index) findSignature(size int64) (ed25519.PublicKey, error) {
	blockSize := size - int64(x.FileSize)
	if blockSize == 0 {
		return nil, nil
	}
	start := make([]byte, min(blockSize, int64(signatureAt)))
	if err := readFull(x.file, start, int64(x.FileSize)); err != nil {
		return nil, err
	}
	switch want := int64(levelsAt) + x.treeShape().size(); {
	case !bytes.HasPrefix(start, []byte(signatureMagic)):
		return nil, damaged("the file has %d bytes where its header says %d", size, x.FileSize)
	case len(start) == signatureAt && !bytes.HasPrefix(start, []byte(blockStart)):
		return nil, errors.New("the pak's signature is of an unknown kind: it is damaged, or needs a newer abuild")
	case blockSize != want:
		return nil, damaged("the signature has %d bytes where it should have %d", blockSize, want)
	}
	return start[len(blockStart):], nil
}

// checkSigner requires signer to be one of keys, if there are any.
func checkSigner(signer ed25519.PublicKey, keys []ed25519.PublicKey) error {
	switch {
	case len(keys) == 0 || slices.ContainsFunc(keys, func(key ed25519.PublicKey) bool { return signer != nil && signer.Equal(key) }):
		return nil
	case signer == nil:
		return diag.Errorf("", "the pak is not signed").WithFix("if it is yours, sign it with `abuild pak sign`")
	}
	return diag.Errorf("", "the pak is signed with another key, %x", []byte(signer)).
		WithFix("give the key that it was signed with, or do not trust the pak")
}

// checkSignature holds the signature block to the tree of the pak as it is.
func (x *index) checkSignature(key ed25519.PublicKey, t *tree, entries []Entry) error {
	block := make([]byte, levelsAt+len(t.levels))
	if err := readFull(x.file, block, int64(x.FileSize)); err != nil {
		return err
	}
	signed := &tree{treeShape: t.treeShape, levels: block[levelsAt:]}
	if !bytes.Equal(signed.levels, t.levels) {
		for i := range entries {
			if e := &entries[i]; !bytes.Equal(signed.hashesOf(int64(i), e), t.hashesOf(int64(i), e)) {
				return damaged("%s does not match the signature", e)
			}
		}
		return damaged("the header and index do not match the signature")
	}
	if isWeak(key) {
		return fmt.Errorf("the pak is signed with a key that anyone can sign for, %x", []byte(key))
	}
	if !ed25519.Verify(key, slices.Concat([]byte(blockStart), key, t.digest[:]), block[signatureAt:levelsAt]) {
		return damaged("the pak does not match its signature")
	}
	return nil
}

// isWeak reports whether a key is of small order or not in canonical form. The
// runtime refuses those, and crypto/ed25519 does not.
func isWeak(key ed25519.PublicKey) bool {
	y := slices.Clone(key)
	y[len(y)-1] &= 0x7f
	slices.Reverse(y)
	const minusOne = "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffec"
	switch text := hex.EncodeToString(y); text {
	case "0000000000000000000000000000000000000000000000000000000000000000",
		"0000000000000000000000000000000000000000000000000000000000000001",
		"05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826",
		"7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7":
		return true
	default:
		return text >= minusOne
	}
}
