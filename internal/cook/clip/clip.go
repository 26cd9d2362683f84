// Package clip cooks one animation: it drops the keys that can go without any
// point of the model moving further than a tolerance, at any time.
//
// The model cooker reads each channel with [Mend], measures how far it moves
// things, and hands over a [Source].
package clip

import (
	"encoding/json"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/parallel"
)

// Cooker has the option "tolerance", in metres. Its input is a Source's Blob.
var Cooker = &cook.Cooker{
	Name: "clip", Kind: "Clip", Prepare: prepare, Cook: cookClip,
	Estimate: func(job *cook.Job) int64 { return 1<<20 + 10*job.FirstSize() },
}

type options struct {
	Tolerance *float64     `json:"tolerance"` // nil for a share of each rig's size
	Order     cooked.Order `json:"endian"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	var given struct {
		Tolerance any     `json:"tolerance"`
		Scale     float64 `json:"scale"` // is in the blob already
	}
	if err := cook.DecodeOptions(text, &given); err != nil {
		return nil, err
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	out := options{Order: order}
	if given.Tolerance != nil {
		metres, ok := given.Tolerance.(float64)
		if !ok || metres < 0 || metres > 1e9 {
			shown, _ := json.Marshal(given.Tolerance)
			return nil, diag.Errorf("", "tolerance is %.80s, and must be a number from 0 to 1e9", shown).
				WithFix("give the distance in metres that a point may stray, such as 0.001, or 0 to lose nothing")
		}
		out.Tolerance = new(math.Abs(metres))
	}
	return json.Marshal(out)
}

func cookClip(job *cook.Job) error {
	var o options
	if err := job.Start(1, 1, &o); err != nil {
		return err
	}
	blob, err := cook.ReadAll(job.Inputs[0])
	if err != nil {
		return err
	}
	s, ok := readSource(blob)
	if !ok {
		return &cook.Problem{Text: "is not a clip that the model cooker wrote", Fix: "cook the file with the model rule"}
	}
	tracks := s.Clip.Tracks
	allowed, tolerance := s.allowances(o.Tolerance)
	s.Clip.Tolerance = vec.Round(tolerance)

	parallel.For(job.Threads, len(tracks), func(i int) { reduce(&tracks[i], allowed[i]) })
	return cooked.Write(job.Outputs[0], s.Clip, o.Order)
}
