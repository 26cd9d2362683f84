// Package terms reads the options of a pack that the engine applies, since they are about
// which assets it holds and not about its format: budget, forbid and rename.
package terms

import (
	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
)

// Terms are those of one pack.
type Terms struct {
	Budget []Limit    // by what they limit
	Forbid []string   // as they were written
	Rename []Renaming // the longest prefix first
	Strip  bool       // which the Packer is told as well
}

// Put appends the terms.
func (s *Terms) Put(w *wire.Writer) {
	wire.Put(w, s.Budget, func(l *Limit, w *wire.Writer) {
		w.Text(l.What)
		w.Int64(l.Bytes)
	})
	w.Texts(s.Forbid)
	wire.Put(w, s.Rename, func(r *Renaming, w *wire.Writer) {
		w.Text(r.From)
		w.Text(r.To)
	})
	w.Bool(s.Strip)
}

// Split divides the options of a pack in a package between the engine and the Packer.
func Split(options *sl.Dict, pkg string) (s Terms, rest *sl.Dict, err error) {
	if options == nil {
		return s, nil, nil
	}
	rest = sl.NewDict(options.Len())
	for name, value := range options.Entries() {
		switch name {
		case sl.String("budget"):
			s.Budget, err = parseBudget(value)
		case sl.String("forbid"):
			s.Forbid, err = parseForbid(value, pkg)
		case sl.String("rename"):
			err = s.parseRename(value)
		case sl.String("strip_names"):
			s.Strip = value == sl.True
			fallthrough
		default:
			err = rest.SetKey(name, value)
		}
		if err != nil {
			m := diag.From(err)
			m.Text = string(name.(sl.String)) + ": " + m.Text
			return s, nil, m
		}
	}
	return s, rest, nil
}

// Get reads what Put wrote.
func Get(r *wire.Reader) Terms {
	return Terms{
		wire.Get(r, func(l *Limit, r *wire.Reader) { *l = Limit{r.Text(), r.Int64()} }),
		r.Texts(),
		wire.Get(r, func(n *Renaming, r *wire.Reader) { *n = Renaming{r.Text(), r.Text()} }),
		r.Bool(),
	}
}
