// Package clip cooks one animation: it drops the keys that can go without any
// point of the model moving further than a tolerance, at any time.
//
// The model cooker reads each channel with [Mend], measures how far it moves
// things, and hands over a [Source].
package clip

import (
	"encoding/json"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
)

// Cooker has the option "tolerance", in metres. Its input is a Source's Blob.
var Cooker = &cook.Cooker{
	Name: "clip", Kind: "Clip", Prepare: prepare, Cook: cookClip,
	Estimate: func(job *cook.Job) int64 {
		if len(job.Inputs) == 0 {
			return 0
		}
		return 1<<20 + 10*job.Inputs[0].Size()
	},
}

type options struct {
	Tolerance *float64 `json:"tolerance"` // nil for a share of each rig's size
	Endian    string   `json:"endian"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	var given struct {
		Tolerance any     `json:"tolerance"`
		Scale     float64 `json:"scale"` // is in the blob already
	}
	if err := cook.DecodeOptions(text, &given); err != nil {
		return nil, err
	}
	out := options{Endian: platform.Endian}
	if given.Tolerance != nil {
		metres, ok := given.Tolerance.(float64)
		if !ok || metres < 0 || metres > 1e9 {
			shown, _ := json.Marshal(given.Tolerance)
			return nil, diag.Errorf("", "tolerance is %.80s, and must be a number from 0 to 1e9", shown).
				WithFix("give the distance in metres that a point may stray, such as 0.001, or 0 to lose nothing")
		}
		out.Tolerance = new(math.Abs(metres))
	}
	if _, err := cooked.ParseOrder(platform.Endian); err != nil {
		return nil, err
	}
	return json.Marshal(out)
}

func cookClip(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	var o options
	if err := json.Unmarshal(job.Options, &o); err != nil {
		return err
	}
	order, err := cooked.ParseOrder(o.Endian)
	if err != nil {
		return err
	}
	blob := make([]byte, job.Inputs[0].Size())
	if _, err := io.ReadFull(io.NewSectionReader(job.Inputs[0], 0, int64(len(blob))), blob); err != nil {
		return err
	}
	s, ok := readSource(blob)
	if !ok {
		return &cook.Problem{Text: "is not a clip that the model cooker wrote", Fix: "cook the file with the model rule"}
	}
	tracks := s.Clip.Tracks
	allowed, tolerance := s.allowances(o.Tolerance)
	s.Clip.Tolerance = vec.Round(tolerance)

	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(job.Threads, len(tracks)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(tracks); i = int(next.Add(1)) - 1 {
				reduce(&tracks[i], allowed[i])
			}
		})
	}
	workers.Wait()
	return cooked.Write(job.Outputs[0], s.Clip, order)
}
