package terms

import (
	"slices"
	"strings"

	sl "go.starlark.net/starlark"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
)

// What a budget can limit, beside the stored bytes of one type.
const (
	TotalLimit = "total" // the file
	GpuLimit   = "gpu"
)

// Limit is one line of a budget.
type Limit struct {
	What  string
	Bytes int64
}

func parseBudget(value sl.Value) (limits []Limit, err error) {
	items := []sl.Tuple{{sl.String(TotalLimit), value}}
	if dict, ok := value.(*sl.Dict); ok {
		items = dict.Items()
	}
	for _, item := range items {
		what, ok := sl.AsString(item[0])
		if !ok || what == "" {
			return nil, diag.Errorf("", "%s is nothing that has a size", item[0]).WithFix(`write "total", "gpu" or a type such as "texture"`)
		}
		l := Limit{what, -1}
		switch v := item[1].(type) {
		case sl.NoneType:
			continue
		case sl.String:
			if l.Bytes, err = units.ParseSize(string(v)); err != nil {
				return nil, err
			}
		case sl.Int, sl.Float:
			if n, _ := sl.AsFloat(v); n >= 0 && n < 1<<62 {
				l.Bytes = int64(n)
			}
		}
		if l.Bytes < 0 {
			return nil, diag.Errorf("", "%s is not a size", item[1]).
				WithFix(`give bytes, a size such as "200 MiB", or a dict such as {"total": "200 MiB", "gpu": "150 MiB", "audio": "30 MiB"}`)
		}
		limits = append(limits, l)
	}
	slices.SortFunc(limits, func(x, y Limit) int { return strings.Compare(x.What, y.What) })
	return limits, nil
}
