package pak

import (
	"context"
	"crypto/ed25519"
	"errors"
	"slices"
)

// proof is what verifying a chain has learnt of its bytes.
type proof struct {
	*chain
	trees  []*tree // of each file; nil for a patch that needed none
	digest digest  // of the pak that it reads as
}

// prove verifies each file of a chain, that each patch was made from what lies
// under it, and that together they make a sound pak.
func (c *chain) prove(ctx context.Context, keys []ed25519.PublicKey, allTrees bool) (*proof, error) {
	p := &proof{chain: c, trees: make([]*tree, len(c.files))}
	for i, f := range slices.Backward(c.files) {
		patch, err := f.index.patch()
		if err == nil {
			p.trees[i], err = f.verifyFile(ctx, keys, allTrees || patch == nil)
		}
		switch {
		case err != nil:
			return nil, f.named(err)
		case patch == nil:
			p.digest = p.trees[i].digest
		case patch.oldDigest != p.digest:
			return nil, f.named(errors.New("this patch is for another pak with the same checksum"))
		default:
			p.digest = patch.newDigest
		}
	}
	if len(c.files) == 1 {
		return p, nil
	}
	return p, c.files[0].named(c.verifyResult())
}

func (c *chain) verifyResult() error {
	entries, err := c.entries()
	if err != nil {
		return err
	}
	if _, err := checkRows(rowsOf(entries), nil, false); err != nil || c.files[0].index.Bases != 0 {
		return err
	}
	var problems []error
	for _, e := range entries {
		problems = append(problems, dangling(e, func(id ID) bool {
			_, _, err := c.locate(id)
			return err == nil
		})...)
	}
	return errors.Join(problems...)
}

// hashesOf returns the SHA-256s of the pieces of one of the chain's entries.
func (p *proof) hashesOf(e *Entry) []byte {
	file, row, _ := p.locate(e.ID) // Every page of every index has been checked, and is kept.
	return p.trees[file].hashesOf(row, e)
}
