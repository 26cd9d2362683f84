package mesh

import (
	"encoding/json"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/diag"
)

const maxLods = 15

type options struct {
	modeljob.Options
	Quantize bool      `json:"quantize,omitempty"`
	Lods     []float64 `json:"lods,omitempty"`  // falling shares of the triangles
	Needs    []int     `json:"needs,omitempty"` // the material's slot for each further input
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	given := struct {
		Scale    float64 `json:"scale"`
		Quantize bool    `json:"quantize"`
		Lods     any     `json:"lods"`
		Needs    []int   `json:"needs"`
	}{Scale: 1}
	if err := cook.DecodeOptions(text, &given); err != nil {
		return nil, err
	}
	shared, err := modeljob.NewOptions(given.Scale, platform)
	if err != nil {
		return nil, err
	}
	o := options{Options: shared, Quantize: given.Quantize, Needs: given.Needs}
	var ok bool
	if o.Lods, ok = shares(given.Lods); !ok {
		wrong, _ := json.Marshal(given.Lods)
		return nil, diag.Errorf("", "lods is %.80s, and must be a number of extra levels up to %d, or as many falling shares between 0 and 1", wrong, maxLods).
			WithFix("write lods = 3 for three levels that each halve the triangles, or lods = [0.5, 0.1]")
	}
	return json.Marshal(o)
}

// shares reads the option "lods".
func shares(lods any) (list []float64, ok bool) {
	switch lods := lods.(type) {
	case nil:
		return nil, true
	case bool:
		if lods {
			return shares(3.0)
		}
		return nil, true
	case float64:
		if 0 < lods && lods < 1 {
			return []float64{lods}, true
		}
		if lods < 0 || lods > maxLods || lods != math.Trunc(lods) {
			return nil, false
		}
		for i := range int(lods) {
			list = append(list, 1/float64(int(2)<<i))
		}
		return list, true
	case []any:
		if len(lods) > 0 && lods[0] == 1.0 {
			lods = lods[1:] // level 0, which every mesh has
		}
		above := 1.0
		for _, item := range lods {
			share, _ := item.(float64)
			if share <= 0 || share >= above {
				return nil, false
			}
			list, above = append(list, share), share
		}
		return list, len(list) <= maxLods
	}
	return nil, false
}
