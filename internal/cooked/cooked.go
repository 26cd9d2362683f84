// Package cooked holds the built-in types of asset as Go values, with their
// writer and readers. The types come from the schema files in asset/.
//
// Fill in a Texture, Mesh or other Asset, and Write it. To stream large bulk
// data, Reserve it, Begin, WriteAt the pieces and Close. ReadTexture and its
// like give the value back.
package cooked

import (
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

type (
	// Bulk is an array that is 16-byte aligned and written without a copy.
	Bulk[T any] = wire.Bulk[T]
	// Order is a byte order.
	Order = wire.Order
	// Writer is an asset that waits for its reserved bulk data.
	Writer = wire.Writer
)

// The byte orders.
const (
	Little = wire.Little
	Big    = wire.Big
)

// ErrTooLarge is wrapped by the error for an asset of 4 GiB or more.
var ErrTooLarge = wire.ErrTooLarge

// Ref is a slot in the reference table of the asset's pak entry.
type Ref uint32

// NoRef refers to no asset. Zero is the first slot.
const NoRef Ref = schema.NoRef

// Asset is a pointer to the root of a built-in type.
type Asset interface{ kind() *kind }

// ParseOrder reads a platform's "little" or "big".
func ParseOrder(name string) (o Order, err error) {
	err = o.UnmarshalText([]byte(name))
	return o, err
}

// OrderOf returns the byte order of an asset that has been read without an error.
func OrderOf(data []byte) Order { return wire.OrderOf(data) }

// BulkOf returns bulk data that is written from items.
func BulkOf[T any](items []T) Bulk[T] { return Bulk[T]{Items: items} }

// Reserve returns bulk data of count items, which its WriteAt takes after Begin.
func Reserve[T any](count int64) Bulk[T] { return wire.Reserve[T](count) }

// Begin writes all of a but its reserved bulk data, and nothing if a is invalid
// or too large.
func Begin(out io.WriterAt, a Asset, order Order) (*Writer, error) {
	return wire.Begin(out, a.kind().schema(), a, order)
}

// Write writes an asset that has no reserved bulk data.
func Write(out io.WriterAt, a Asset, order Order) error {
	w, err := Begin(out, a, order)
	if err != nil {
		return err
	}
	return w.Close()
}

// Marshal returns the bytes that Write would write.
func Marshal(a Asset, order Order) ([]byte, error) {
	var b cook.Buffer
	if err := Write(&b, a, order); err != nil {
		return nil, err
	}
	return b.Bytes(), nil
}

func read[A Asset](data []byte, a A) (A, error) {
	if err := wire.Decode(data, a.kind().schema(), a); err != nil {
		var none A
		return none, err
	}
	return a, nil
}
