package graph

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/wire"
)

// build calls any built with the root of each pass that succeeds.
func (s *session) build(r Request, built func(*builder, *memo.Node) error) error {
	key, err := r.key()
	if err != nil {
		return err
	}
	if err := s.lock(); err != nil {
		return err
	}
	defer func() { s.youngest.Settle() }()
	defer s.saveHistory(r)
	// What succeeded in a build that failed is still of use to others.
	defer s.awaitUploads(func() { s.Runner.Flush(s.ctx) })
	return s.passes(func(b *builder) error {
		defer b.listSources(key)
		return b.build(key, built)
	})
}

func (b *builder) build(key memo.Key, built func(*builder, *memo.Node) error) error {
	if summary := b.graph.Summary(key); summary != nil && !b.usesAreOld() && built == nil {
		readSummary(&b.report, summary)
		return nil
	}
	b.report.Outputs, b.report.Failed = nil, 0
	ended := b.Observer.Phase("build")
	root, err := b.get(b.graph.Begin(), key)
	if ended(); err == nil && built != nil {
		err = built(b, root)
	}
	if err == nil {
		b.awaitUploads(func() { b.catchUp(root) })
	}

	defer b.Observer.Phase("save graph")()
	snapshot := b.graph.End()
	b.Pause()
	b.summarise(snapshot, root)
	b.Pause()
	var summary []byte
	if err == nil {
		value := wire.NewReader(root.Value())
		b.report.Outputs, b.report.Shared = wire.Get(value, (*buildlog.Output).Get), wire.Get(value, (*buildlog.Shared).Get)
		summary = summaryOf(&b.report)
	}
	// The outputs are right whether or not the next build is quick.
	if err := errors.Join(snapshot.Save(b.Runner.Cache.Temp, root, summary), b.tendCache(snapshot, root)); err != nil {
		b.report.Warnings = append(b.report.Warnings, diag.Errorf("", "cannot update the cache: %v", err))
	}
	return err
}

// summarise counts the actions that the root rests on, and gathers their warnings.
func (b *builder) summarise(snapshot *memo.Snapshot, root *memo.Node) {
	var warnings failures
	b.report.Total = b.report.Failed
	hasNotes := func(kind byte) bool { return kind >= packageNode }
	snapshot.Visit(root, hasNotes, func(v memo.Visited) {
		if isAction(v.Kind) {
			b.report.Total++
		}
		if len(v.Note) > 0 {
			warnings.add(diag.List(wire.Get(wire.NewReader(v.Note), getMessage)))
		}
	})
	b.report.Warnings = warnings.list.Located()
	slices.SortFunc(b.report.Warnings, func(x, y *diag.Message) int {
		return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line, strings.Compare(x.Text, y.Text))
	})
}

func summaryOf(r *buildlog.Report) []byte {
	var w wire.Writer
	wire.Put(&w, r.Outputs, (*buildlog.Output).Put)
	w.Int(r.Total)
	wire.Put(&w, r.Warnings, putMessage)
	wire.Put(&w, r.Shared, (*buildlog.Shared).Put)
	return w
}

func readSummary(r *buildlog.Report, summary []byte) {
	reader := wire.NewReader(summary)
	r.Outputs, r.Total, r.Warnings = wire.Get(reader, (*buildlog.Output).Get), reader.Int(), wire.Get(reader, getMessage)
	r.Shared = wire.Get(reader, (*buildlog.Shared).Get)
}

// A build that takes a result from the saved graph does not tell the cache. So that
// other workspaces do not evict it as unused, all are counted once in this time.
const useInterval = 24 * time.Hour

func (s *session) usesAreOld() bool {
	info, err := os.Stat(s.statePath(".used"))
	return err == nil && time.Since(info.ModTime()) > useInterval
}

func (b *builder) tendCache(snapshot *memo.Snapshot, root *memo.Node) error {
	used := usedBy(snapshot, root)
	marker, now := b.statePath(".used"), time.Now()
	if b.usesAreOld() {
		for _, f := range used() {
			b.Runner.Touch(f)
		}
		_, _ = os.Chtimes(marker, now, now), os.Chtimes(b.graph.File, now, now)
	} else if f, err := os.OpenFile(marker, os.O_CREATE|os.O_RDONLY, 0o666); err == nil {
		f.Close()
	}
	return b.Runner.Account(used)
}

// usedBy returns a function that lists the actions on which a root rests.
func usedBy(snapshot *memo.Snapshot, root *memo.Node) func() []actions.Fingerprint {
	return func() (all []actions.Fingerprint) {
		snapshot.Visit(root, isAction, func(v memo.Visited) { all = append(all, fingerprintOf(v.Detail)) })
		return all
	}
}
