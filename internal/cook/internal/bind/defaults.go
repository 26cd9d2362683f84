package bind

import (
	"fmt"

	"github.com/abuild/abuild/internal/schema"
	"github.com/abuild/abuild/internal/schema/wire"
	source "github.com/abuild/abuild/internal/source/json"
)

// fallback is what a field is when it is left out: its default, or else zero, as it
// would be in older data that was migrated.
type fallback struct {
	value wire.Value
	size  int64 // of what it points to, when cooked
	// needs is the path to a value in it that may not be zero, if there is one, and
	// of is that value's type.
	needs string
	of    *schema.Type
}

func (b *Binder) leftOut(owner *schema.Type, f *schema.Field, object *source.Value) wire.Value {
	d := b.defaults[f]
	if d == nil {
		d = &fallback{value: wire.Default(f.Type, f.Default)}
		d.survey(f.Type, &d.value)
		b.defaults[f] = d
	}
	if b.take(object, d.size) && d.of != nil && !b.full() {
		b.fail(object.Place, fmt.Sprintf("this %s needs %q, which has no default and must be %s", owner.Name, f.Name+d.needs, describe(d.of)),
			"give it here, or give it a default in the schema")
	}
	return d.value
}

// survey fills in all but the value, and stops at the first thing that is needed.
func (d *fallback) survey(t *schema.Type, v *wire.Value) {
	if t.Kind < schema.Struct && wire.Check(t, v.Bits) != nil {
		d.of = t
	} else if t.IsPointer() {
		d.size += int64(len(v.Text) + len(v.Items)*t.Elem.Size)
	}
	for i := 0; i < len(v.Items) && !t.Plain && d.of == nil; i++ {
		if t.Kind != schema.Struct && t.Kind != schema.Union {
			d.survey(t.Elem, &v.Items[i])
			continue
		}
		f := t.Fields[max(i, int(v.Bits)-1)]
		if d.survey(f.Type, &v.Items[i]); d.of != nil {
			d.needs = "." + f.Name + d.needs
		}
	}
}
