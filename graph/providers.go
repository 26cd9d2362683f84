package graph

import (
	"fmt"

	sl "go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/starvalue"
	"github.com/abuild/abuild/internal/wire"
)

// The values beside the language's own that a provider may hold.
const (
	fileTag byte = iota
	linkTag
	programTag
)

func putProvided(w *wire.Writer, v sl.Value) error {
	switch v := v.(type) {
	case *fileValue:
		w.Byte(fileTag)
		v.Put(w)
	case *programValue:
		w.Byte(programTag)
		v.Put(w)
	case *linkValue:
		if v.Asset != 0 {
			return fmt.Errorf("a provider cannot hold an asset: give ctx.reference(ctx.label, part = ...) instead")
		}
		w.Byte(linkTag)
		v.Put(w)
	default:
		return fmt.Errorf("a provider cannot hold a %s, which is not plain data", v.Type())
	}
	return nil
}

func getProvided(r *wire.Reader) sl.Value {
	switch r.Byte() {
	case fileTag:
		v := &fileValue{}
		v.Get(r)
		return v
	case programTag:
		v := &programValue{}
		v.Get(r)
		return v
	}
	v := &linkValue{}
	v.Get(r)
	return v
}

var providerCodec = starvalue.Codec{PutOther: putProvided, GetOther: getProvided}

func providersOf(a *plan.Analysis) sl.Tuple {
	if len(a.Providers) == 0 {
		return nil
	}
	return providerCodec.Get(wire.NewReader(a.Providers)).(sl.Tuple)
}

func findProvider(all sl.Tuple, p *starvalue.Provider) *starlarkstruct.Struct {
	for _, v := range all {
		if starvalue.ProviderOf(v).ID() == p.ID() {
			return v.(*starlarkstruct.Struct)
		}
	}
	return nil
}
