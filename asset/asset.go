// Package asset identifies, checks and dumps cooked assets of the built-in
// types, in either byte order. The .schema files beside it define those types,
// and docs/schema.md gives the language and the bytes.
package asset

//go:generate go run ../internal/schema/cmd/schemagen ..

import (
	"io"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema/wire"
)

// TypeOf returns the type that an asset's header names, such as "texture".
func TypeOf(data []byte) (string, error) { return cooked.TypeOf(data) }

// Validate checks an asset's header and version, that every pointer stays in
// bounds, and that every value is one that its schema allows.
func Validate(data []byte) error {
	t, err := cooked.SchemaOf(data)
	if err != nil {
		return err
	}
	return wire.Validate(data, t)
}

// WriteJSON validates an asset and writes all of its values to w as JSON.
func WriteJSON(w io.Writer, data []byte) error {
	t, err := cooked.SchemaOf(data)
	if err != nil {
		return err
	}
	return wire.Dump(w, data, t)
}
