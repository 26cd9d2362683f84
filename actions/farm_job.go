package actions

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

// farmJob is an action as a farm's worker gets it. Its command has no Tools.
type farmJob struct {
	work.Action
	identity digest.Digest
	scheme   string
	mode     sandbox.Mode
	tools    []wantedTool
	// hashes has each input's SHA-256. A pak's digest is not that of its bytes.
	hashes [][sha256.Size]byte
}

func (e *execution) farmJob() (*farmJob, error) {
	j := &farmJob{Action: *e.Action, identity: e.Identity(), scheme: commandScheme, mode: e.Sandbox}
	j.Timeout = cmp.Or(e.Timeout, e.Runner.Timeout)
	j.hashes = make([][sha256.Size]byte, len(e.Inputs))
	for i, in := range e.Inputs {
		if in.EmptyDir {
			continue
		}
		d, err := e.courier.Name(local(in.Blob), e.paths[i])
		if err != nil {
			return nil, err
		}
		j.hashes[i] = d.Hash
	}
	if e.Command != nil {
		for i := range e.Command.Tools {
			tool, err := e.want(&e.Command.Tools[i])
			if err != nil {
				return nil, err
			}
			j.tools = append(j.tools, tool)
		}
		return j, nil
	}
	// What is not in a cook's key must not tell two jobs apart. And a worker runs one
	// cook, so it needs no second process to outlive it.
	j.Inputs, j.Outputs, j.mode = slices.Clone(j.Inputs), make([]work.Output, len(j.Outputs)), sandbox.Off
	for i := range j.Inputs {
		j.Inputs[i].Path, j.Inputs[i].Executable = "", false
	}
	return j, nil
}

func (j *farmJob) encode() []byte {
	var w wire.Writer
	w.Digest(j.identity)
	w.Text(j.scheme)
	w.Int(int(j.mode))
	w.Int64(int64(j.Timeout))
	wire.Put(&w, j.Inputs, func(in *work.Input, w *wire.Writer) {
		w.Text(in.Path)
		in.Put(w)
		w.Bool(in.EmptyDir)
	})
	wire.Put(&w, j.hashes, func(hash *[sha256.Size]byte, w *wire.Writer) { w.Bytes(hash[:]) })
	wire.Put(&w, j.Outputs, (*work.Output).Put)
	if w.Bool(j.Command != nil); j.Command != nil {
		w.Text(j.Command.Script)
		w.Texts(j.Command.Args)
		w.Texts(j.Command.Env)
		w.Bool(j.Command.Network)
		w.Bool(j.Command.Batch)
		w.Text(j.Command.Log)
		w.Texts(j.Command.Tolerated)
		wire.Put(&w, j.tools, (*wantedTool).put)
	}
	if w.Bool(j.Cook != nil); j.Cook != nil {
		w.Text(j.Cook.Cooker)
		w.Bytes(j.Cook.Options)
	}
	return w
}

func decodeFarmJob(data []byte) (*farmJob, bool) {
	r := wire.NewReader(data)
	j := &farmJob{identity: r.Digest(), scheme: r.Text(), mode: sandbox.Mode(r.Int())}
	j.Timeout = time.Duration(r.Int64())
	j.Inputs = wire.Get(r, func(in *work.Input, r *wire.Reader) {
		in.Path = r.Text()
		in.Get(r)
		in.EmptyDir = r.Bool()
	})
	j.hashes = wire.Get(r, func(hash *[sha256.Size]byte, r *wire.Reader) { copy(hash[:], r.Bytes()) })
	j.Outputs = wire.Get(r, (*work.Output).Get)
	if r.Bool() {
		j.Command = &work.Command{Script: r.Text(), Args: r.Texts(), Env: r.Texts(), Network: r.Bool(), Batch: r.Bool(), Log: r.Text(), Tolerated: r.Texts()}
		j.tools = wire.Get(r, (*wantedTool).get)
	}
	if r.Bool() {
		j.Cook = &work.Cook{Cooker: r.Text(), Options: r.Bytes()}
	}
	return j, r.Done() && len(j.hashes) == len(j.Inputs) && (j.Command != nil || j.Cook != nil)
}

type verdict byte

const (
	succeeded verdict = iota + 1
	// cookerRefused is an input that is bad on any machine.
	cookerRefused
	// failed is all that may go otherwise on another machine, as any command may.
	failed
	// doubtful is a command that succeeded, but said that it could not have something.
	// Only the workspace can show whether that should have been declared.
	doubtful
	otherTool
	otherCookers
)

// farmReport is a worker's account of a job.
type farmReport struct {
	// job is the SHA-256 of what it is about. Nothing else shows that a farm has mixed two results up.
	job      [sha256.Size]byte
	verdict  verdict
	result   work.Result
	weakness string
	problem  *cook.Problem
	trouble  string
	tool     int // which is not the same
}

func (p *farmReport) encode() []byte {
	var w wire.Writer
	w.Byte(byte(p.verdict))
	w.Bytes(p.job[:])
	wire.Put(&w, p.result.Outputs, (*work.Blob).Put)
	wire.Put(&w, p.result.Warnings, worker.PutProblem)
	w.Int64(int64(p.result.Took))
	w.Text(p.result.Printed)
	w.Text(p.weakness)
	w.Text(p.trouble)
	w.Int(p.tool)
	var problems []cook.Problem
	if p.problem != nil {
		problems = append([]cook.Problem{*p.problem}, p.problem.More...)
	}
	wire.Put(&w, problems, worker.PutProblem)
	return w
}

func decodeFarmReport(data []byte) (*farmReport, bool) {
	r := wire.NewReader(data)
	p := &farmReport{verdict: verdict(r.Byte())}
	copy(p.job[:], r.Bytes())
	p.result.Outputs, p.result.Warnings = wire.Get(r, (*work.Blob).Get), wire.Get(r, worker.GetProblem)
	p.result.Took, p.result.Printed = time.Duration(r.Int64()), r.Text()
	p.weakness, p.trouble, p.tool = r.Text(), r.Text(), r.Int()
	if problems := wire.Get(r, worker.GetProblem); len(problems) > 0 {
		p.problem = &problems[0]
		p.problem.More = append(p.problem.More, problems[1:]...)
	}
	return p, r.Done() && len(p.result.Printed) <= maxPrinted
}

const maxTreePath = 4096

// checkedTree reads the blob of a folder that another machine wrote. It must be just what
// collecting a folder here could have given.
func (r *Runner) checkedTree(blob work.Blob) ([]work.Input, error) {
	if blob.Size > merkle.MaxTree {
		return nil, errors.New("is too large")
	}
	data, err := os.ReadFile(r.Cache.BlobPath(blob.Digest))
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	files := work.DecodeTree(data)
	var folder merkle.Folder
	for _, file := range files {
		if len(file.Path) > maxTreePath {
			return nil, errors.New("has a path that is too long")
		}
		folder.Add(merkle.File{Path: file.Path})
	}
	tree, err := folder.Tree()
	if err != nil {
		return nil, errors.New("has a name that is not UTF-8")
	}
	listed, err := merkle.ReadTree(tree)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(files, listed, func(a work.Input, b merkle.File) bool { return a.Path == b.Path }) || digest.Of(work.EncodeTree(files)) != blob.Digest {
		return nil, errors.New("is malformed")
	}
	return files, nil
}
