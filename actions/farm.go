package actions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/farm"
	"github.com/abuild/abuild/actions/internal/slots"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
)

// maxStrikes is how many runs in a row may give nothing that can be used.
const maxStrikes = 3

// farmExecutor sends actions to a farm, where runFarmJob takes them up.
type farmExecutor struct {
	team   *remote.Team
	farm   *farm.Farm
	slots  *slots.Slots
	watch  farm.Watch
	warned sync.Map
}

func newFarmExecutor(team *remote.Team, c *courier.Courier) *farmExecutor {
	return &farmExecutor{team: team, farm: farm.New(team, c), slots: slots.New(max(team.Jobs, 1))}
}

// declined is an action that this machine is to run instead. Any warning that is
// due whatever then happens has been given.
type declined struct {
	// failure, if not empty, says how the action itself failed on the farm.
	failure string
}

func (declined) Error() string { return "the farm gave no result" }

func (f *farmExecutor) warn(topic, format string, args ...any) {
	if _, said := f.warned.LoadOrStore(topic, nil); !said && f.team.Warn != nil {
		f.team.Warn(fmt.Sprintf(format, args...))
	}
}

// The topics under which a farm's failures are remembered.
func workersOf(a *work.Action) string { return strings.Join(a.Properties, "\x00") }

func toolTopic(a *work.Action, t *work.Tool) string { return t.Digest.String() + workersOf(a) }

const binaryTopic = "binary"

// refuse fails one action for a wrong binary, where all would say the same.
func (f *farmExecutor) refuse(refusal farm.Refusal) error {
	if f.watch.Strike(binaryTopic, 1) {
		return refusal
	}
	return nil
}

// takes reports whether the action is worth sending.
func (f *farmExecutor) takes(e *execution) bool {
	if e.Inline != nil || e.NoRemoteExec || e.Varied || !f.team.Executor.Reading() {
		return false
	}
	if f.watch.Shuns(binaryTopic) || f.watch.Shuns(workersOf(e.Action)) {
		return false
	}
	return e.Command == nil || !slices.ContainsFunc(e.Command.Tools, func(t work.Tool) bool { return f.watch.Shuns(toolTopic(e.Action, &t)) })
}

func (f *farmExecutor) execute(ctx context.Context, e *execution, h work.Hooks) error {
	slot, err := f.slots.Acquire(ctx, costOf(e.Action))
	if err != nil {
		return err
	}
	defer f.slots.Release(slot)
	if !f.takes(e) { // Much may have been learnt during the wait.
		return declined{}
	}
	order, err := f.prepare(e)
	if err != nil {
		if !errors.Is(err, courier.ErrMoved) { // The run that follows finds out which input has.
			f.warn("unsent", "work cannot be sent to the farm, and is done here instead: %v", err)
		}
		return declined{}
	}
	if !e.NoCache && !e.NoRemoteCache && !f.team.UploadOnly {
		if reply, err := order.Cached(ctx); err == nil && f.accept(e, reply) == nil {
			f.watch.Answered()
			e.result.Ran, e.result.Farmed, e.result.Fetched, e.result.Printed = false, false, true, ""
			return nil
		}
	}
	defer h.Started(e.Jobs + slot)()
	reply, err := order.Execute(ctx)
	silence, silent := errors.AsType[farm.Silence](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case silent:
		f.watch.Strike(workersOf(e.Action), maxStrikes)
		f.warn("silent", "on the farm, abuild %s. That work is done here instead. "+
			"If this is frequent, check that --remote-binary is for the workers' system and CPU, and that they have memory enough", silence)
		return declined{}
	case err != nil:
		// The guard sees to a farm that is down. One whose outputs never arrive is up.
		if errors.Is(err, remote.ErrMissing) || remote.KindOf(err) == remote.Corrupt {
			f.watch.Strike(workersOf(e.Action), maxStrikes)
		}
		return declined{}
	}
	f.watch.Answered()
	f.watch.Clear(workersOf(e.Action))
	return f.accept(e, reply)
}

func (f *farmExecutor) prepare(e *execution) (*farm.Order, error) {
	job, err := e.farmJob()
	if err != nil {
		return nil, err
	}
	r := &farm.Request{
		Job: job.encode(), Outputs: len(e.Outputs), Parts: hasFolder(e.Outputs),
		Properties: e.Properties, Timeout: job.Timeout, NoCache: e.NoCache || e.NoRemoteCache,
	}
	r.Inputs = make([]farm.Input, len(e.Inputs))
	for i, in := range e.Inputs {
		if in.EmptyDir {
			continue
		}
		r.Inputs[i] = farm.Input{Local: local(in.Blob), Path: e.paths[i]}
		if e.Command != nil { // It sees the mode of the file that is staged.
			info, err := os.Stat(e.paths[i])
			r.Inputs[i].Executable = err == nil && info.Mode()&0o100 != 0
		}
	}
	return f.farm.Prepare(r)
}

func hasFolder(outputs []work.Output) bool {
	return slices.ContainsFunc(outputs, func(out work.Output) bool { return out.Dir })
}

// accept turns a reply into the action's result or its error.
func (f *farmExecutor) accept(e *execution, reply *farm.Reply) error {
	report, ok := decodeFarmReport(reply.Report)
	var err error
	switch {
	case !ok:
		err = errors.New("its report is malformed")
	case report.job != sha256.Sum256(reply.Job):
		err = errors.New("it is another action's")
	case report.verdict == otherCookers:
		return cmp.Or[error](f.refuse(farm.Refuse(f.team.Binary, "has another cooker identity")), declined{})
	case report.verdict == cookerRefused && e.Cook != nil && report.problem != nil:
		return report.problem
	case report.verdict == otherTool && e.Command != nil && report.tool >= 0 && report.tool < len(e.Command.Tools):
		tool := &e.Command.Tools[report.tool]
		f.watch.Strike(toolTopic(e.Action, tool), 1)
		f.warn("tool "+tool.Found.Name, "the farm cannot run the tool %s: %s. Its commands run here instead. "+
			"Install the same build of it on both, or mark them no-remote", tool.Found.Name, oneLine(report.trouble))
		return declined{}
	case report.verdict == doubtful:
		return declined{}
	case report.verdict != succeeded:
		return declined{oneLine(cmp.Or(report.trouble, "it gave no reason"))}
	default:
		err = e.adoptReply(report, reply)
	}
	if err != nil {
		_ = f.team.Executor.Reject(err)
		return declined{}
	}
	if report.weakness != "" {
		f.warn("weak", "on the farm, %s", oneLine(report.weakness))
	}
	return nil
}

// oneLine makes a server's text fit for a terminal.
func oneLine(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	quoted := fmt.Sprintf("%.400q", text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

// adoptReply takes a result if all that its report names has come with it.
func (e *execution) adoptReply(report *farmReport, reply *farm.Reply) error {
	errUnlike := errors.New("its files are not those that its report names")
	if len(report.result.Outputs) != len(e.Outputs) || len(reply.Outputs) != len(e.Outputs) {
		return errUnlike
	}
	parts := map[courier.Local]bool{}
	for _, part := range reply.Parts {
		parts[part] = true
	}
	var held []digest.Digest
	for i, out := range report.result.Outputs {
		if held = append(held, out.Digest); local(out) != reply.Outputs[i] {
			return errUnlike
		} else if !e.Outputs[i].Dir {
			continue
		}
		files, err := e.checkedTree(out)
		if err != nil {
			return fmt.Errorf("its listing of %s %w", e.Outputs[i].Path, err)
		}
		for _, file := range files {
			if held = append(held, file.Digest); !parts[local(file.Blob)] {
				return errUnlike
			}
		}
	}
	e.result.Result, e.blobs, e.farmed, e.weakness = report.result, held, true, report.weakness
	e.result.Ran, e.result.Farmed, e.result.Took = true, true, min(max(e.result.Took, 0), maxTook)
	return nil
}
