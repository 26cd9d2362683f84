package bind

import (
	"errors"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/schema"
)

// ReadSchema returns the types of an input that is a cooked schema.
func ReadSchema(in *io.SectionReader) (*schema.File, error) {
	if in.Size() > cooked.MaxSchemaSize {
		return nil, errors.New("its schema is too large to be one")
	}
	data, err := cook.ReadAll(in)
	if err != nil {
		return nil, err
	}
	return cooked.LoadSchema(data)
}
