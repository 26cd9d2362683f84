package graph

import (
	"time"

	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/label"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// The kinds of work.
const (
	commandWork byte = iota
	cookWork
	writeWork
	packWork
)

// spec is an action as a rule declares it, and the key of its node. An input names
// its maker by the ID of that key, so an action depends on no analysis: it can run
// while its own rule waits for it, and platforms that declare the same one share it.
type spec struct {
	work    byte
	kind    string
	label   label.Label
	source  string // the file that its rule cooks, if there is one
	about   string // the asset that it makes, if it makes one
	inputs  []file // of a pack, its bases
	outputs []work.Output

	// program is a cook's cooker, or a command's script.
	program string
	// batch is the script that Windows runs in its place.
	batch string
	// data is the options of a cook or pack, or the content to write.
	data []byte

	args, env                    []string
	tools                        []toolSpec
	network, noCache, executable bool
	placement
	// follows says that a cook stays off whatever servers the maker of its input does.
	follows bool
	timeout time.Duration
	// cooker is the one that a command's outputs pass through, with data as its options.
	cooker string
	// install says how to get a command's tools, and quiet that what it prints is
	// of interest only if it fails.
	install string
	quiet   bool
	// log and tolerated are as in work.Command.
	log       string
	tolerated []string
	staged    staging

	variant variant
	roots   []link
	// compress is the options of the cooker, named by program, for a pack's entries.
	compress []byte
	terms    terms
}

func (s *spec) key() memo.Key {
	w := newKey(actionNode, 160+len(s.program)+len(s.data)+80*len(s.inputs))
	if s.work == packWork {
		w[0] = packNode
	}
	w.Byte(s.work)
	w.Text(s.kind)
	putLabel(&w, s.label)
	w.Text(s.source)
	if w.Bool(s.about == s.source); s.about != s.source {
		w.Text(s.about)
	}
	wire.Put(&w, s.inputs, (*file).put)
	wire.Put(&w, s.outputs, func(o *work.Output, w *wire.Writer) {
		w.Text(o.Path)
		w.Bool(o.Dir)
	})
	w.Text(s.program)
	w.Bytes(s.data)
	putPlacement(&w, s.placement)
	switch s.work {
	case commandWork:
		w.Texts(s.args)
		w.Texts(s.env)
		wire.Put(&w, s.tools, (*toolSpec).put)
		w.Bool(s.network)
		w.Bool(s.noCache)
		w.Int64(int64(s.timeout))
		w.Text(s.cooker)
		w.Text(s.install)
		w.Bool(s.quiet)
		w.Text(s.batch)
		w.Text(s.log)
		w.Texts(s.tolerated)
		s.staged.put(&w)
	case cookWork:
		w.Bool(s.follows)
	case writeWork:
		w.Bool(s.executable)
	case packWork:
		s.variant.put(&w)
		wire.Put(&w, s.roots, (*link).put)
		w.Bytes(s.compress)
		s.terms.put(&w)
	}
	return memo.Key(w)
}

// decodeSpecHead reads what an action is called, and no more.
func decodeSpecHead(r *wire.Reader) *spec {
	s := &spec{work: r.Byte(), kind: r.Text(), label: getLabel(r), source: r.Text()}
	if s.about = s.source; !r.Bool() {
		s.about = r.Text()
	}
	return s
}

func decodeSpec(key memo.Key) *spec {
	r := wire.NewReader(key[1:])
	s := decodeSpecHead(r)
	s.inputs = wire.Get(r, (*file).get)
	s.outputs = wire.Get(r, func(o *work.Output, r *wire.Reader) { *o = work.Output{Path: r.Text(), Dir: r.Bool()} })
	s.program, s.data, s.placement = r.Text(), r.Bytes(), getPlacement(r)
	switch s.work {
	case commandWork:
		s.args, s.env, s.tools = r.Texts(), r.Texts(), wire.Get(r, (*toolSpec).get)
		s.network, s.noCache, s.timeout = r.Bool(), r.Bool(), time.Duration(r.Int64())
		s.cooker, s.install, s.quiet = r.Text(), r.Text(), r.Bool()
		s.batch, s.log, s.tolerated, s.staged = r.Text(), r.Text(), r.Texts(), getStaging(r)
	case cookWork:
		s.follows = r.Bool()
	case writeWork:
		s.executable = r.Bool()
	case packWork:
		s.variant, s.roots, s.compress = getVariant(r), wire.Get(r, (*link).get), r.Bytes()
		s.terms = getTerms(r)
	}
	return s
}
