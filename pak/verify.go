package pak

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
)

// Verify checks every byte of the pak, that compressed entries decompress, and,
// if the pak has no bases, that it holds all that its eager and lazy references
// name. It goes on past a damaged entry, and joins what it finds with
// [errors.Join]. A signature must hold, and if keys are given, each file must be
// signed with one of them.
func (r *Reader) Verify(ctx context.Context, keys ...ed25519.PublicKey) error {
	var err error
	if r.chain != nil {
		_, err = r.chain.prove(ctx, keys, false)
	} else {
		_, err = r.verifyFile(ctx, keys, false)
	}
	return err
}

// verifyFile verifies one file, and returns its tree if it is signed or that is wanted.
func (r *Reader) verifyFile(ctx context.Context, keys []ed25519.PublicKey, wantTree bool) (*tree, error) {
	if err := checkSigner(r.key, keys); err != nil {
		return nil, err
	}
	entries, l, err := r.verifyHead()
	if err != nil {
		return nil, err
	}
	if err := r.verifyEntries(ctx, entries, l); err != nil || r.key == nil && !wantTree {
		return nil, err
	}
	t, err := r.index.hashTree(ctx, entries, l)
	if err == nil && r.key != nil {
		err = r.index.checkSignature(r.key, t, entries)
	}
	return t, err
}

func (r *Reader) verifyEntries(ctx context.Context, entries []Entry, l *Layout) error {
	var problems []error
	note := func(err error) {
		if err != nil {
			problems = append(problems, err)
		}
	}
	end := int64(len(l.Head))
	sizes := make(map[int64]int64, len(l.Stored)) // by offset, once decompressed
	for _, i := range l.Stored {
		e := entries[i]
		note(r.verifyPadding(end, e))
		if e.Compression == None {
			note(r.checkStored(ctx, e))
		} else {
			note(r.Copy(ctx, io.Discard, e))
			sizes[e.Offset] = e.Size
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		end = e.Offset + e.StoredSize
	}
	c := r.index.cursor()
	for _, e := range entries {
		if e.Compression != None && e.Size != sizes[e.Offset] {
			note(damaged("%s shares its bytes with an entry of another size", e))
		}
		if c.Bases == 0 && !c.isPatch() {
			problems = append(problems, dangling(e, func(id ID) bool { return c.findID(id) >= 0 })...)
		}
	}
	return errors.Join(problems...)
}

// dangling reports the references of an entry that a pak with no base must hold, and lacks.
func dangling(e Entry, holds func(ID) bool) (problems []error) {
	for _, ref := range e.References {
		if ref.Mode != External && !holds(ref.ID) {
			problems = append(problems, fmt.Errorf("%s refers to %s, which is not in the pak, and the pak has no base", e, ref))
		}
	}
	return problems
}

// verifyHead checks the header and index. The entries decide every byte of
// those, so it lays the pak out again and compares: that covers the hash
// tables, the offsets and the padding with no second account of their rules.
func (r *Reader) verifyHead() ([]Entry, *Layout, error) {
	x := r.index
	for p := range x.pageSums.size / 8 {
		if _, err := x.checkedPage(p); err != nil {
			return nil, nil, err
		}
	}
	o, err := r.Options()
	if err != nil {
		return nil, nil, err
	}
	entries, err := r.Entries()
	if err != nil {
		return nil, nil, err
	}
	rows := make([]row, len(entries))
	for i := range entries {
		e := &entries[i]
		if !o.StripNames && (e.Name == "" || e.ID != IDOf(e.Name) || i > 0 && e.Name < entries[i-1].Name) {
			return nil, nil, damaged("%s is out of order, or has another name's ID", e)
		}
		rows[i] = row{e, e.Name, e.ID, i}
	}
	outside, err := checkRows(rows, nil, false)
	if err != nil {
		return nil, nil, err
	}
	patch, err := x.patch()
	if err == nil && patch != nil {
		outside, err = x.verifyPatch(patch)
	}
	if err != nil {
		return nil, nil, err
	}
	l, err := encode(o, rows, outside, patch)
	if err != nil {
		return nil, nil, err
	}
	found := make([]byte, min(len(l.Head), copySize))
	for at := 0; at < len(l.Head); at += len(found) {
		found = found[:min(len(found), len(l.Head)-at)]
		if err := readFull(x.file, found, int64(at)); err != nil {
			return nil, nil, err
		}
		if !bytes.Equal(found, l.Head[at:at+len(found)]) {
			return nil, nil, damaged("the header and index do not agree with the entries that they list")
		}
	}
	return entries, l, nil
}

// verifyPadding checks the bytes from start up to an entry.
func (r *Reader) verifyPadding(start int64, e Entry) error {
	padding := make([]byte, e.Offset-start)
	if len(padding) == 0 {
		return nil
	}
	if err := readFull(r.index.file, padding, start); err != nil {
		return err
	}
	for i, b := range padding {
		if b != 0 {
			return damaged("byte %d, in the padding before %s, is not zero", start+int64(i), e)
		}
	}
	return nil
}
