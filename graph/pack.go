package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/packing"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// A pak is never a blob. Its action leaves a head, which is the index, and a plan of
// where each entry goes; assemble.go streams those into a file when one is needed.
// The head holds every entry's checksum, so its digest stands for the whole pak.

// pakPlan follows the fingerprint in a pack node's detail.
type pakPlan struct {
	assets int
	head   work.Blob
	// shareable has the name and stored size of each entry that was not renamed.
	shareable []byte
	pieces    []piece // ascending by offset
}

type piece struct {
	offset int64
	blob   work.Blob
	node   memo.ID // of the source, or of the action that makes the blob
}

func (p *pakPlan) put(w *wire.Writer) {
	w.Int(p.assets)
	w.Bytes(p.shareable)
	p.head.Put(w)
	wire.Put(w, p.pieces, func(p *piece, w *wire.Writer) {
		w.Int64(p.offset)
		p.blob.Put(w)
		w.Digest(p.node)
	})
}

// planOf reads a pack node's plan, with its pieces only if they are asked for.
func planOf(n *memo.Node, withPieces bool) *pakPlan {
	r := wire.NewReader(n.Detail())
	r.Bytes()
	p := &pakPlan{assets: r.Int(), shareable: r.Bytes()}
	if p.head.Get(r); withPieces {
		p.pieces = wire.Get(r, func(p *piece, r *wire.Reader) {
			p.offset = r.Int64()
			p.blob.Get(r)
			p.node = r.Digest()
		})
	}
	return p
}

// preparePack cooks a pak's assets, and describes the action that lays them out.
func (r *run) preparePack() (*closure, []packing.Entry, error) {
	set, err := r.openBases(r.t, r.Variant, r.Inputs, false)
	if err != nil {
		return nil, nil, err
	}
	c, err := r.closureOf(r.t, r.Spec, set.bases)
	if err != nil && !r.KeepGoing {
		return nil, nil, err
	}
	warnings := slices.Concat(set.warnings, c.checkForbidden(), c.doubtRenamings(), c.idleLimits())
	if err := c.failed.err(); err != nil && !r.KeepGoing {
		return nil, nil, err
	}
	r.Pause()
	slices.SortFunc(c.assets, func(x, y *packed) int { return strings.Compare(x.name, y.name) })
	entries, stored := r.cookAll(c)
	if err := c.failed.err(); err != nil {
		return nil, nil, err
	}

	drift, err := c.checkDrift(r.Spec, set)
	if err != nil {
		return nil, nil, err
	}
	setWarnings(r.t, append(warnings, drift...)...)

	recipe := wire.Writer(offsetsScheme + string(r.Data))
	for i := range entries {
		r.Pause()
		e := &entries[i]
		r.action.Inputs = append(r.action.Inputs, work.Input{Path: e.Name, Blob: storedBlob(e)})
		recipe.Texts([]string{e.Part, e.GUID, e.Type})
		recipe.Bool(e.Compressed)
		wire.Put(&recipe, e.References, func(ref *packing.Reference, w *wire.Writer) {
			w.Text(ref.Name)
			w.Text(ref.Mode)
		})
	}
	r.makers = stored
	for _, base := range set.contents {
		r.makers = append(r.makers, base.node)
		r.action.Inputs = append(r.action.Inputs, work.Input{Path: "the base " + base.file.ShortPath(), Blob: base.Blob})
	}
	r.action.Outputs = make([]work.Output, 2)
	// Such a pak is laid out under other names than these, which hold this machine's folders.
	r.action.NoCache = r.Outside != ""
	r.action.Inline = &work.Inline{
		Recipe: recipe,
		Make: func() ([][]byte, error) {
			layout, err := r.Packer.Lay(r.Data, entries, set.bases)
			if err != nil {
				return nil, err
			}
			return [][]byte{layout.Head, encodeOffsets(layout)}, nil
		},
		Fits: func(outputs []work.Blob) bool {
			_, _, ok := r.readOffsets(outputs, entries)
			return ok
		},
	}
	return c, entries, nil
}

func (r *run) pack() (outcome, error) {
	c, entries, err := r.preparePack()
	if err != nil {
		return outcome{}, err
	}
	f := r.Runner.Fingerprint(&r.action)
	r.Pause()
	p := &pakPlan{assets: len(entries), shareable: shareableOf(c, entries)}
	var whole work.Blob
	for tries, ok := 0, false; !ok; tries++ {
		if tries > 1 {
			return outcome{}, r.blobLost(r.node)
		}
		result, err := r.submit(f)
		if err != nil {
			return outcome{}, err
		}
		p.head, whole.Digest = result.Outputs[0], result.Outputs[0].Digest
		if whole.Size, p.pieces, ok = r.readOffsets(result.Outputs, entries); !ok {
			r.Runner.Cache.Discard(result.Outputs[1].Digest)
			r.again = true
		}
	}
	if err := r.checkBudget(c, entries, whole.Size); err != nil {
		return outcome{}, err
	}
	var value, detail wire.Writer
	wire.Put(&value, []work.Blob{whole}, (*work.Blob).Put)
	detail.Bytes(f)
	p.put(&detail)
	return outcome{value: value, detail: detail}, nil
}

// cookAll makes the closure's assets, and returns them with the node that has the
// stored bytes of each. Its errors go to the closure.
func (r *run) cookAll(c *closure) ([]packing.Entry, []*memo.Node) {
	makers := c.makers()
	wanted := makers
	if r.Program != "" {
		wanted = make([]*memo.Node, len(c.assets))
		for i, p := range c.assets {
			r.Pause()
			wanted[i] = r.graph.Node(r.compressorOf(r.Spec, p))
		}
	}
	errs := c.needAll(wanted)
	if r.Program != "" && errs == nil {
		r.t.NeedAll(makers)
	}
	entries, stored := make([]packing.Entry, len(c.assets)), slices.Clone(makers)
	for i, p := range c.assets {
		r.Pause()
		var err error
		if errs != nil && errs[i] != nil {
			err = errs[i]
		} else {
			entries[i] = p.entry()
			_, err = r.fill(r.t, &entries[i], p.File, makers[i])
		}
		if err != nil {
			c.fail(err, p.parent, p.where, p.Source)
		} else if e := &entries[i]; wanted[i] != makers[i] && blobOf(wanted[i], 0).Size > 0 {
			r.notePlain(blobOf(wanted[i], 0), e.Stored)
			e.Stored, e.Compressed, stored[i] = contentIn(blobOf(wanted[i], 0)), true, wanted[i]
		}
	}
	return entries, stored
}

// cookOf returns a cook of an asset's bytes that the engine asks for, and no rule.
func (b *builder) cookOf(cooker string, options []byte, a *plan.Asset, name string) plan.Spec {
	return plan.Spec{
		Work: plan.CookWork, Kind: b.Runner.Cookers[cooker].Kind, Label: a.File.Owner, Source: a.Source, About: name,
		Inputs: []plan.File{a.File}, Outputs: []work.Output{{Path: a.File.Path}}, Program: cooker, Data: options,
	}
}

// compressorOf returns the key of the action that compresses an asset for a pak.
func (b *builder) compressorOf(pack *plan.Spec, p *packed) memo.Key {
	s := b.cookOf(pack.Program, pack.Compress, p.Asset, p.name)
	s.Placement, s.Follows = pack.Placement, true
	return specKey(&s)
}

func (s *session) notePlain(compressed work.Blob, plain packing.Content) {
	if !s.Watching {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.report.Plain == nil {
		s.report.Plain = map[digest.Digest]digest.Digest{}
	}
	s.report.Plain[compressed.Digest] = plain.Digest
}

// makers returns the node that has each asset's bytes.
func (c *closure) makers() []*memo.Node {
	makers := make([]*memo.Node, len(c.assets))
	for i, p := range c.assets {
		makers[i] = c.nodeOf(&p.File)
	}
	return makers
}

// needAll is NeedAll for a node to each asset.
func (c *closure) needAll(nodes []*memo.Node) (errs []error) {
	order := c.longestFirst(c.assets, nodes)
	batch := make([]*memo.Node, len(order))
	for at, i := range order {
		batch[at] = nodes[i]
	}
	for at, err := range c.t.NeedAll(batch) {
		if errs == nil {
			errs = make([]error, len(order))
		}
		errs[order[at]] = err
	}
	return errs
}

// entry is all but the asset's bytes.
func (p *packed) entry() packing.Entry {
	e := packing.Entry{Name: p.name, Part: p.Part, GUID: p.GUID, Type: p.Kind}
	for slot, name := range p.slots {
		e.References = append(e.References, packing.Reference{Name: name, Mode: plan.ModeNames[p.References[slot].Mode]})
	}
	return e
}

// fill gives an entry the bytes of a file whose maker has been evaluated.
func (b *builder) fill(t *memo.Task, e *packing.Entry, f plan.File, maker *memo.Node) (content, error) {
	plain, err := b.contentOf(t, f, maker)
	if err == nil && plain.isPak() {
		err = diag.Errorf("", "a pak cannot hold the pak %s", f.ShortPath()).WithFix("name it in base, or ship it beside this one")
	}
	e.Size, e.Stored = plain.Size, contentIn(plain.Blob)
	return plain, err
}

// longestFirst orders the assets so that those with the largest sources start first,
// since the scheduler can only choose among the few hundred that it has been shown.
func (b *builder) longestFirst(assets []*packed, nodes []*memo.Node) []int {
	order, sizes := make([]int, len(assets)), make([]int64, len(assets))
	var open []int
	for i := range order {
		if order[i] = i; !nodes[i].Done() {
			open = append(open, i)
		}
	}
	if len(open) > b.Runner.Jobs {
		for _, i := range open {
			sizes[i] = stamp.Of(b.onDisk(assets[i].Source)).Size
		}
		slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(sizes[y], sizes[x]) })
	}
	return order
}

func contentIn(blob work.Blob) packing.Content {
	return packing.Content{Digest: blob.Digest, Size: blob.Size}
}

func storedBlob(e *packing.Entry) work.Blob {
	return work.Blob{Digest: e.Stored.Digest, Size: e.Stored.Size}
}
