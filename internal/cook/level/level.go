// Package level cooks levels, in steps that the level rule joins:
//
//   - "entities" turns a JSON file into one prefab. For a model, the model cooker
//     has done the same.
//   - "components" gives a model's prefab the components that its nodes' extras hold.
//   - "level_scan" sorts that prefab's nodes into cells, and lists what each refers to.
//   - "level" sorts them again, and writes the level and a prefab for each cell.
//
// The last two read only cooked assets, so they serve every kind of source.
package level

import (
	"encoding/json"
	"errors"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/internal/modeljob"
	"github.com/abuild/abuild/internal/cook/internal/vec"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	source "github.com/abuild/abuild/internal/source/json"
)

// Cookers are all that the level and prefab rules need, beside the model's.
var Cookers = []*cook.Cooker{entitiesCooker, componentsCooker, scanner, cooker}

// entitiesCooker has the option "scale". Its inputs are the file and then any cooked
// schemas, and its outputs are the prefab and a manifest.
var entitiesCooker = &cook.Cooker{
	Name: "entities", Kind: "Entities", Prepare: modeljob.Prepare, Cook: cookEntities,
	Estimate: func(job *cook.Job) int64 { return source.Estimate(job.FirstSize()) },
}

// scanner has the options "cell_size" and "slots". Its inputs are the prefab, and
// then the cooked asset of each of those slots. It writes a plan.
var scanner = &cook.Cooker{Name: "level_scan", Kind: "LevelScan", Prepare: prepare, Estimate: modeljob.Estimate, Cook: scan}

// cooker takes what scanner does. Its outputs are the level, and then a prefab for
// each piece of the plan, which is also the order of the level's slots.
var cooker = &cook.Cooker{Name: "level", Kind: "Level", Prepare: prepare, Estimate: modeljob.Estimate, Cook: cut}

const (
	minCellSize = 1e-3
	maxCellSize = 1e9
)

type options struct {
	CellSize float64      `json:"cell_size"`
	Slots    []cooked.Ref `json:"slots"`
	Order    cooked.Order `json:"endian"`
}

func prepare(text []byte, platform cook.Platform) ([]byte, error) {
	var o options
	if err := cook.DecodeOptions(text, &o); err != nil {
		return nil, err
	}
	if !isCellSize(o.CellSize) {
		return nil, diag.Errorf("", "cell_size is %v, and must be from 0.001 to 1e9, or 0", o.CellSize).
			WithFix("give the width of a cell in metres, or leave it out for a level that is loaded whole")
	}
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	o.Order = order
	return json.Marshal(o)
}

func isCellSize(size float64) bool { return size == 0 || size >= minCellSize && size <= maxCellSize }

func open(job *cook.Job) (*world, options, error) {
	var o options
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return nil, o, err
	}
	if len(job.Inputs) != 1+len(o.Slots) {
		return nil, o, errors.New(`this cooker takes a prefab, and then an input for each of "slots"`)
	}
	w, err := readWorld(job.Inputs, o.Slots)
	return w, o, err
}

// planned is one prefab of a level: that which is always loaded, and then the cells.
type planned struct {
	Name  string       `json:"name"`
	Slots []cooked.Ref `json:"slots"` // what each of its slots is in the whole prefab
}

func scan(job *cook.Job) error {
	w, o, err := open(job)
	if err != nil {
		return err
	}
	if err := job.Expect(len(job.Inputs), 1); err != nil {
		return err
	}
	var plan []planned
	err = w.split(float32(o.CellSize), func(p *piece) error {
		plan = append(plan, planned{p.cell.name(), p.slots})
		return nil
	})
	if err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[0], plan)
}

func cut(job *cook.Job) error {
	w, o, err := open(job)
	if err != nil {
		return err
	}
	level := cooked.Level{CellSize: float32(o.CellSize)}
	var all vec.Box
	slot := 0
	err = w.split(level.CellSize, func(p *piece) error {
		if 1+slot >= len(job.Outputs) {
			return errors.New("this cooker takes an output for the level, and one for each piece of its plan")
		}
		if p.cell != always {
			level.Cells = append(level.Cells, cooked.LevelCell{X: p.cell.x, Z: p.cell.z, Bounds: p.Bounds, Entities: cooked.Ref(slot)})
		}
		all.Grow(p.box)
		slot++
		return cooked.Write(job.Outputs[slot], &p.Prefab, o.Order)
	})
	if err != nil {
		return err
	}
	level.Bounds = boundsOf(all)
	return cooked.Write(job.Outputs[0], &level, o.Order)
}
