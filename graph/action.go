package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/actions"
	"github.com/abuild/abuild/graph/internal/memo"
	"github.com/abuild/abuild/graph/internal/plan"
	"github.com/abuild/abuild/internal/buildlog"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// outcome is what an action's node holds. Its value is the outputs' blobs, and its
// detail the fingerprint, followed for a pack by its plan, and otherwise by the time
// that it ran for.
type outcome struct {
	value, detail, note []byte
}

func fingerprintOf(detail []byte) actions.Fingerprint { return wire.NewReader(detail).Bytes() }

func timeOf(detail []byte) time.Duration {
	r := wire.NewReader(detail)
	r.Bytes()
	return time.Duration(r.Int64())
}

// expect tells the observer of an action, once.
func (b *builder) expect(n *memo.Node) {
	if n.Mark() {
		b.Observer.Expect()
	}
}

func (b *builder) computeAction(t *memo.Task) ([]byte, error) {
	b.expect(t.Node())
	defer b.Observer.Settled()
	o, err := b.execute(t, t.Node(), false)
	t.SetDetail(o.detail)
	if o.note != nil { // A pak sets its own.
		t.SetNote(o.note)
	}
	return o.value, err
}

// execute brings an action's inputs up to date, and takes its result from the saved
// graph or the cache, or else runs it. With again, it runs whatever they hold.
func (b *builder) execute(t *memo.Task, n *memo.Node, again bool) (outcome, error) {
	r := b.newRun(t, n)
	r.again = again
	var o outcome
	var err error
	if r.Work == plan.PackWork {
		o, err = r.pack()
	} else if err = r.prepare(); err == nil {
		o, err = r.plain()
	}
	return o, placed(err, func(m *diag.Message) {
		if r.Install != "" && r.Source != "" { // The rule's user wrote no command, only this file.
			m.File = r.Source
		} else {
			b.placeAtLabel(t, m, r.Label, "")
		}
		if r.Work == plan.CommandWork && m.Line == 0 {
			m.Text = r.Kind + ": " + m.Text
		}
	})
}

// run is one execution of an action's node.
type run struct {
	*builder
	*plan.Spec
	t         *memo.Task
	node      *memo.Node
	again     bool
	action    work.Action
	contents  []content
	toolNodes []*memo.Node
	makers    []*memo.Node // of a pack's inputs
}

func (b *builder) newRun(t *memo.Task, n *memo.Node) *run {
	r := &run{builder: b, t: t, node: n, Spec: specOf(n.Key())}
	r.action = work.Action{Outputs: r.Outputs, NoCache: r.NoCache, Timeout: r.Timeout}
	r.action.NoRemoteCache, r.action.NoRemoteExec, r.action.Properties = r.NoRemoteCache, r.NoRemoteExec, r.Properties
	return r
}

func (r *run) prepare() (err error) {
	if r.Work == plan.CommandWork && r.withhold != nil {
		r.withhold(r.Spec)
		return errStopped
	}
	if r.Work == plan.CommandWork {
		// A missing tool is best reported before the inputs are built.
		if r.action.Command, err = r.Command(); err != nil {
			return err
		}
		if r.action.Command.Tools, r.toolNodes, err = r.tools(r.t, r.Spec); err != nil {
			return r.adviseOnTool(err)
		}
		if r.Cooker != "" {
			r.action.Cook = &work.Cook{Cooker: r.Cooker, Options: r.Data}
		}
		if _, err := r.setting(r.t, sandboxSetting); err != nil {
			return err
		}
	}
	if r.contents, err = r.builder.contents(r.t, r.Inputs); err != nil {
		return err
	}
	switch r.Work {
	case plan.CommandWork:
		err = r.dropRepeats()
	case plan.CookWork:
		r.contents = slices.DeleteFunc(r.contents, func(c content) bool { return c.EmptyDir })
		r.action.Cook = &work.Cook{Cooker: r.Program, Options: r.Data}
		if r.Follows {
			r.follow(&r.contents[0])
		}
	case plan.WriteWork:
		r.action.Inline = &work.Inline{
			Recipe: r.Data, Make: func() ([][]byte, error) { return [][]byte{r.Data}, nil },
			Fits: func(outputs []work.Blob) bool { return outputs[0].Digest == digest.Of(r.Data) },
		}
	}
	r.action.Inputs = make([]work.Input, len(r.contents))
	for i := range r.contents {
		r.action.Inputs[i] = r.contents[i].Input
	}
	applyStaging(r.Staged, &r.action, r.contents)
	return err
}

// adviseOnTool puts the rule's own advice in place of the engine's.
func (r *run) adviseOnTool(err error) error {
	if missing, ok := errors.AsType[missingTool](err); ok && r.Install != "" {
		return missing.advise(r.Install)
	}
	return err
}

// dropRepeats sorts a command's inputs, and fails if two files want one path.
func (r *run) dropRepeats() error {
	slices.SortStableFunc(r.contents, func(x, y content) int { return strings.Compare(x.Path, y.Path) })
	r.contents = slices.CompactFunc(r.contents, func(x, y content) bool { return x.Input == y.Input })
	for i := 1; i < len(r.contents); i++ {
		if x, y := &r.contents[i-1], &r.contents[i]; x.Path == y.Path {
			return diag.Errorf("", "the inputs from %s and %s are both at %s", x.file.Owner, y.file.Owner, x.Path).WithFix("rename one")
		}
	}
	for _, out := range r.Outputs {
		if _, clash := slices.BinarySearchFunc(r.contents, out.Path, func(c content, name string) int { return strings.Compare(c.Path, name) }); clash {
			return diag.Errorf("", "%s is both an input and an output", out.Path).WithFix("rename the output")
		}
	}
	return nil
}

// plain runs anything but a pack.
func (r *run) plain() (outcome, error) {
	f := r.Runner.Fingerprint(&r.action)
	var detail wire.Writer
	detail.Bytes(f)
	if r.NoCache && !r.again {
		r.t.Watch("", stamp.Untrusted)
	} else if r.isAsSaved(f) {
		detail.Int64(int64(timeOf(r.node.Detail())))
		return outcome{r.node.Value(), detail, r.node.Note()}, nil
	}
	result, err := r.submit(f)
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		list := diag.List{r.word(p)}
		for i := range p.More {
			list = append(list, r.word(&p.More[i]))
		}
		if p.Input == cook.Attributes { // Not so warnings, which are saved and whose lines would go stale.
			for _, m := range list {
				attr, _, _ := strings.Cut(m.Text, ":")
				r.placeAtLabel(r.t, m, r.Label, attr)
			}
		}
		return outcome{}, list
	} else if err != nil {
		return outcome{}, err
	}
	if r.Executable {
		result.Outputs[0].Executable = true
	}
	detail.Int64(int64(result.Took))
	var value, note wire.Writer
	wire.Put(&value, result.Outputs, (*work.Blob).Put)
	if len(result.Warnings) > 0 {
		warnings := make(diag.List, len(result.Warnings))
		for i := range warnings {
			warnings[i] = r.word(&result.Warnings[i])
		}
		wire.Put(&note, warnings, putMessage)
	}
	return outcome{value, detail, note}, nil
}

// isAsSaved reports whether the node's last result is that of this fingerprint.
func (r *run) isAsSaved(f actions.Fingerprint) bool {
	_, distrusted := r.distrusted.Load(r.node.ID())
	return !r.again && !distrusted && f.SameKey(fingerprintOf(r.node.Detail()))
}

// submit hands the action to the runner, and keeps the report's account.
func (r *run) submit(f actions.Fingerprint) (*work.Result, error) {
	if a := r.earlier(f); a != nil {
		return r.reuse(a)
	}
	var step *buildlog.Step
	result, err := r.Runner.Run(r.actionsCtx, &r.action, f, work.Hooks{
		Again:  r.again,
		Idle:   r.graph.Idle,
		Locate: r.locate, Transfer: r.transfer,
		Fetch: func() ([]string, error) { return r.fetch(r.t, r.contents) },
		// A link or a folder can be swapped and swapped back with no trace in a stamp.
		Ready: func() error { return r.confirm(r.contents, false) },
		Started: func(slot int) func() {
			step = &buildlog.Step{Label: r.Label.String(), Kind: r.Kind, Reason: r.reason(f), Subject: r.Subject()}
			return r.Observer.Started(*step, slot)
		},
		Confirm: func(failed bool) error {
			err := r.confirm(r.contents, failed)
			for _, n := range r.toolNodes {
				err = cmp.Or(err, r.confirmTool(n))
			}
			return err
		},
	})
	r.Staged.RestoreIn(result, err)
	if step == nil && err == nil {
		r.noteOrigin(f)
	}
	if err == nil && result.Fetched {
		r.mu.Lock()
		r.report.Fetched++
		r.mu.Unlock()
	}
	if step == nil || errors.Is(err, errStopped) {
		return result, err
	}
	if err == nil && result.Printed != "" && !r.Quiet {
		r.Observer.Say(fmt.Sprintf("%s printed:\n%s", step.Label, strings.TrimRight(result.Printed, "\r\n")))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, buildlog.Attempt{Step: *step, Failed: err != nil, ID: r.node.ID(), Source: r.Source, Kept: r.keepResult(f, result, err)})
	if err != nil {
		r.report.Failed++
	} else {
		if r.report.Ran = append(r.report.Ran, *step); result.Farmed {
			r.report.Farmed++
		}
	}
	return result, err
}

// word adds names to a cooker's error or warning.
func (r *run) word(p *cook.Problem) *diag.Message {
	m := &diag.Message{File: r.Source, Text: p.Error(), Fix: p.Fix}
	if r.Work == plan.CommandWork { // Its cooker's inputs are not the action's.
		m.File = cmp.Or(m.File, r.Label.String())
		return m
	}
	whole := p.Where == "" && strings.HasPrefix(p.Text, "is ")
	if p.Input >= 0 && p.Input < len(r.contents) && r.contents[p.Input].file.IsSource() {
		if m.File = r.contents[p.Input].Path; whole {
			m.Is = p.Text
		}
		return m
	}
	if part, isPart := strings.CutPrefix(r.About, r.Source+"#"); isPart && whole {
		m.Text = part + " " + p.Text
	} else if isPart {
		m.Text = part + ": " + m.Text
	} else if whole && len(r.contents) > 1 && p.Input >= 0 && p.Input < len(r.contents) {
		if input := r.contents[p.Input].file; input.Owner != r.Label {
			m.Text = input.ShortPath() + " " + p.Text
		}
	}
	if m.File == "" {
		m.File = r.Label.String()
	}
	return m
}
