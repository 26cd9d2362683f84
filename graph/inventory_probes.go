package graph

import (
	"bytes"
	"errors"
	"slices"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/inventory"
	"github.com/abuild/abuild/internal/work"
)

// probe runs the probes that were chosen. t is from Aside, so the cache keeps their
// results, and the saved graph, which every build has to check, does not grow.
func (k *stocktaking) probe(t *memo.Task) {
	var nodes []*memo.Node
	var askers [][]*inventory.Asset // for each node
	places := map[*memo.Node]int{}
	for i, p := range k.listed {
		for at := range k.found.Paks[i].Assets {
			a := &k.found.Paks[i].Assets[at]
			if a.Probe == nil {
				continue
			}
			n := k.graph.Node(k.probeOf(a.Probe, p.closure.assets[at], p.makers[at]))
			if _, seen := places[n]; !seen {
				places[n], nodes, askers = len(nodes), append(nodes, n), append(askers, nil)
			}
			askers[places[n]] = append(askers[places[n]], a)
		}
	}
	errs := t.NeedAll(nodes)
	if errs == nil {
		errs = make([]error, len(nodes))
	}
	_ = inParallel(k.Runner.Jobs, len(nodes), func(i int) error {
		if errs[i] == nil {
			blob := blobOf(nodes[i], 0)
			answer := bytes.NewBuffer(make([]byte, 0, blob.Size))
			errs[i] = k.copy(t.Aside(), content{Input: work.Input{Blob: blob}, node: nodes[i]}, answer, answer.Reset)
			for at := 0; at < len(askers[i]) && errs[i] == nil; at++ {
				askers[i][at].Answer = answer.Bytes()
			}
		}
		return k.ctx.Err()
	})
	for i, err := range errs {
		k.warn(err, "the report has no details of "+askers[i][0].Name)
	}
}

func (k *stocktaking) probeOf(probe *inventory.Probe, p *packed, maker *memo.Node) memo.Key {
	s := k.cookOf(probe.Cooker, probe.Options, p.Asset, p.name)
	if probe.WithInputs {
		s.Inputs = append(s.Inputs, specOf(maker.Key()).Inputs...)
	}
	return specKey(&s)
}

// warn makes a warning of an error, if there is one, with a note of what it costs.
func (k *stocktaking) warn(err error, cost string) {
	if err == nil || errors.Is(err, errStopped) {
		return
	}
	m := diag.From(messagesOf(err).Located()[0])
	m.Notes = append(slices.Clone(m.Notes), cost)
	k.warnings = append(k.warnings, m)
}
