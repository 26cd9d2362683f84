package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sl "go.starlark.net/starlark"
	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/internal/wire"
)

// terms are the options of a pack that the engine applies, since they are about the
// closure and not the format.
type terms struct {
	budget []limit    // by what they limit
	forbid []string   // as they were written
	rename []renaming // the longest prefix first
	strip  bool       // which the Packer is told as well
}

// renaming gives the names that start with one prefix another.
type renaming struct{ from, to string }

func (s *terms) put(w *wire.Writer) {
	wire.Put(w, s.budget, func(l *limit, w *wire.Writer) {
		w.Text(l.what)
		w.Int64(l.bytes)
	})
	w.Texts(s.forbid)
	wire.Put(w, s.rename, func(r *renaming, w *wire.Writer) {
		w.Text(r.from)
		w.Text(r.to)
	})
	w.Bool(s.strip)
}

func getTerms(r *wire.Reader) terms {
	return terms{
		wire.Get(r, func(l *limit, r *wire.Reader) { *l = limit{r.Text(), r.Int64()} }),
		r.Texts(),
		wire.Get(r, func(n *renaming, r *wire.Reader) { *n = renaming{r.Text(), r.Text()} }),
		r.Bool(),
	}
}

// splitTerms divides the options of a pack in a package between the engine and the Packer.
func splitTerms(options *sl.Dict, pkg string) (s terms, rest *sl.Dict, err error) {
	if options == nil {
		return s, nil, nil
	}
	rest = sl.NewDict(options.Len())
	for name, value := range options.Entries() {
		switch name {
		case sl.String("budget"):
			s.budget, err = parseBudget(value)
		case sl.String("forbid"):
			s.forbid, err = parseForbid(value, pkg)
		case sl.String("rename"):
			s.rename, err = parseRename(value)
		case sl.String("strip_names"):
			s.strip = value == sl.True
			fallthrough
		default:
			err = rest.SetKey(name, value)
		}
		if err != nil {
			return s, nil, prefixedError(string(name.(sl.String)), err)
		}
	}
	return s, rest, nil
}

func parseRename(value sl.Value) (all []renaming, err error) {
	pairs, ok := value.(*sl.Dict)
	if !ok && value != sl.None {
		return nil, fmt.Errorf("got %s, want dict", value.Type())
	}
	clean := func(prefix string) string { return strings.TrimPrefix(textfile.Slashed(norm.NFC.String(prefix)), "//") }
	err = stringPairs(pairs, func(from, to string) error {
		r := renaming{clean(from), clean(to)}
		switch {
		case strings.Contains(from, "*"):
			return diag.Errorf("", "%q is a pattern", from).WithFix(`give the start of the names, as in {"voice/fr/": "voice/"}`)
		case strings.HasPrefix(r.to, "/") || strings.HasPrefix(r.to, "./"):
			return diag.Errorf("", "no name starts with %q", to).WithFix("write it as a path from the workspace's root")
		case slices.ContainsFunc(all, func(other renaming) bool { return other.from == r.from }):
			return fmt.Errorf("%q is given twice", r.from)
		}
		all = append(all, r)
		return nil
	})
	slices.SortFunc(all, func(x, y renaming) int { return cmp.Or(len(y.from)-len(x.from), strings.Compare(x.from, y.from)) })
	return all, err
}
