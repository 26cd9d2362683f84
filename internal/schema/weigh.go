package schema

// weighing marks a type whose defaults are being weighed.
const weighing = -1

// weigh returns the bytes that the constant l of type t points to, or with no l
// that t's defaults do. A default may hold types with defaults of their own, so
// a few lines could otherwise ask for endless data.
func (r *resolver) weigh(t *Type, l *Literal) (weight int64) {
	if l != nil && t.Kind == Struct && len(l.Items) == 0 {
		l = nil
	}
	switch t.Kind {
	case Struct:
		if l == nil {
			return r.weighDefaults(t)
		}
		weight = r.weighFields(t, l)
	case Union:
		if l != nil && l.Uint != 0 {
			weight = r.weigh(t.Fields[l.Uint-1].Type, l.Items[0])
		}
	case Array, List, Optional:
		if l == nil && t.Kind == Array {
			weight = int64(t.Len) * r.weigh(t.Elem, nil)
		} else if l != nil {
			for _, item := range l.Items {
				if weight += r.weigh(t.Elem, item); t.Kind != Array {
					weight += int64(t.Elem.Size)
				}
			}
		}
	case Box:
		weight = int64(t.Elem.Size) + r.weigh(t.Elem, l)
	case String:
		if l != nil {
			weight = int64(len(l.Text))
		}
	}
	return r.checkWeight(t, weight)
}

func (r *resolver) weighDefaults(t *Type) int64 {
	weight, known := r.set.weights[t]
	if !known {
		r.set.weights[t] = weighing
		weight = r.checkWeight(t, r.weighFields(t, nil))
		r.set.weights[t] = weight
	}
	if weight == weighing {
		r.endless(t)
	}
	return weight
}

func (r *resolver) weighFields(t *Type, l *Literal) (weight int64) {
	// A constant that leaves a field out leads to that field's own default, which
	// may lead back here without passing weighDefaults.
	if r.depth++; r.depth > maxHolding*MaxDepth {
		r.endless(t)
	}
	defer func() { r.depth-- }()
	if r.set.steps += len(t.Fields); r.set.steps > 4*maxSize {
		panic(failure{errorAt(t.File.Name, t.Pos, "the defaults of this schema hold too many fields")})
	}
	for i, f := range t.Fields {
		weight += r.weigh(f.Type, t.Member(l, i))
	}
	return weight
}

func (r *resolver) endless(t *Type) {
	panic(failure{errorAt(t.File.Name, t.Pos, "the defaults of %s hold another %[1]s, without end", t.Name).WithFix("leave the field that holds it empty")})
}

// maxWeight leaves room for fields of the largest size in other sections.
const maxWeight = 16 * maxSize

func (r *resolver) checkWeight(t *Type, weight int64) int64 {
	if weight > maxWeight {
		panic(failure{r.errorf(t.Pos, "with its defaults, this type is over %d MiB", maxWeight>>20).WithFix("put those values in the data")})
	}
	return weight
}
