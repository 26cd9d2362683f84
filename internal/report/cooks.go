package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/inventory"
)

const mostCooks = 100

func seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }

func slowestCooks(actions []inventory.Action) ([]Cook, []CookKind) {
	actions = slices.Clone(actions)
	slices.SortFunc(actions, func(x, y inventory.Action) int {
		if x.Took != y.Took {
			return cmp.Compare(y.Took, x.Took)
		}
		return cmp.Or(strings.Compare(x.Subject, y.Subject), strings.Compare(x.Kind, y.Kind))
	})
	cooks, kinds, totals := []Cook{}, []CookKind{}, map[string]time.Duration{}
	for _, a := range actions {
		if len(cooks) < mostCooks {
			cooks = append(cooks, Cook{Subject: a.Subject, Label: a.Label, Kind: a.Kind, Seconds: seconds(a.Took), Paks: a.Paks})
		}
		at := slices.IndexFunc(kinds, func(k CookKind) bool { return k.Kind == a.Kind })
		if at < 0 {
			at, kinds = len(kinds), append(kinds, CookKind{Kind: a.Kind})
		}
		totals[a.Kind] += a.Took
		kinds[at].Count, kinds[at].Seconds = kinds[at].Count+1, seconds(totals[a.Kind])
	}
	slices.SortStableFunc(kinds, func(x, y CookKind) int { return cmp.Compare(y.Seconds, x.Seconds) })
	return cooks, kinds
}
