package cooked

import (
	"fmt"
	"sync"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
)

// Generated files fill these in while the package initialises. Each carries its
// own schema's text, so a Go type and its layout cannot be of different ages.
var (
	sources = map[string]string{}
	kinds   = map[uint32]*kind{}
)

// kind is one built-in type of asset.
type kind struct {
	name, declared string              // as a pak and its schema spell it
	schema         func() *schema.Type // parses on first use, to keep start-up free
}

func addKind(file, name string, magic uint32) *kind {
	kinds[magic] = &kind{schema.Snake(name), name, sync.OnceValue(func() *schema.Type {
		f, err := schema.NewSet(func(name string) ([]byte, error) { return []byte(sources[name]), nil }).Load(file)
		if err != nil {
			panic(err) // the generator loaded this same text
		}
		return f.Find(name)
	})}
	return kinds[magic]
}

func kindOf(data []byte) (*kind, error) {
	magic, err := wire.Magic(data)
	if err != nil {
		return nil, err
	}
	if k := kinds[magic]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("not a cooked asset: no built-in type has the magic %q", wire.MagicText(magic))
}

// TypeOf returns the type that an asset's header names, as a pak's index spells
// it. The first 48 bytes are enough.
func TypeOf(data []byte) (string, error) {
	k, err := kindOf(data)
	if err != nil {
		return "", err
	}
	return k.name, nil
}

// IsBuiltIn reports whether a pak's entries of this type have a built-in schema.
func IsBuiltIn(name string) bool {
	for _, k := range kinds {
		if k.name == name {
			return true
		}
	}
	return false
}

// SchemaOf returns the schema of the type that an asset's header names.
func SchemaOf(data []byte) (*schema.Type, error) {
	k, err := kindOf(data)
	if err != nil {
		return nil, err
	}
	return k.schema(), nil
}

type enum interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

func nameOf[E enum](v E, names map[E]string) string {
	if name, ok := names[v]; ok {
		return name
	}
	return fmt.Sprint(uint64(v))
}

func valueOf[E enum](name string, names map[E]string) (E, bool) {
	for v, other := range names {
		if other == name {
			return v, true
		}
	}
	return 0, false
}
