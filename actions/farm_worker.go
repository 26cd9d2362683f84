package actions

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/abuild/abuild/actions/internal/farm"
	"github.com/abuild/abuild/actions/internal/worker"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/rmtree"
	"github.com/abuild/abuild/internal/stamp"
	"github.com/abuild/abuild/internal/work"
)

// runFarmJob is the life of abuild on a farm's worker. It runs the job in its folder with a
// Runner of its own, so that a command gets the sandbox that it would on any machine. It
// fails unless the job succeeded, since a farm keeps only what exits with 0.
func runFarmJob(cookers map[string]*cook.Cooker, identity digest.Digest) error {
	data, err := os.ReadFile(farm.JobPath)
	if err != nil {
		return err
	}
	job, ok := decodeFarmJob(data)
	if !ok {
		return errors.New("the job is malformed")
	}
	report := &farmReport{verdict: otherCookers, trouble: "this abuild is not the one that the job is for"}
	if job.identity == identity && job.scheme == commandScheme && (job.Cook == nil || cookers[job.Cook.Cooker] != nil) {
		report = &farmReport{}
		report.judge(job.run(cookers, report))
	}
	report.job = sha256.Sum256(data)
	if err := os.WriteFile(farm.ReportPath, report.encode(), 0o666); err != nil {
		return err
	}
	fmt.Print(report.result.Printed) // for the farm's own pages
	if report.verdict != succeeded {
		return errors.New(report.trouble)
	}
	return nil
}

func (p *farmReport) judge(err error) {
	if err == nil {
		p.verdict = succeeded
		return
	}
	p.trouble = err.Error()
	if problem, ok := errors.AsType[*cook.Problem](err); ok && !worker.IsCrash(problem) {
		p.verdict, p.problem = cookerRefused, problem
	} else if p.verdict == 0 {
		p.verdict = failed
	}
}

func (j *farmJob) run(cookers map[string]*cook.Cooker, report *farmReport) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	paths, err := j.checkInputs(root)
	if err != nil {
		return err
	}
	finder := toolFinder{map[string][32]byte{}, map[string]stamp.Stamp{}}
	if report.tool, err = j.findTools(&finder); err != nil {
		report.verdict = otherTool
		return err
	}
	scratch, err := os.MkdirTemp(root, "scratch")
	if err != nil {
		return err
	}
	defer func() { _ = rmtree.Remove(scratch) }() // The farm removes what is left.
	r := NewRunner(Options{Workspace: root, CacheDir: scratch, Sandbox: j.mode, Cookers: cookers})
	defer r.Close()
	e := &execution{Runner: r, Action: &j.Action, paths: paths}
	err = e.run(context.Background(), work.Hooks{Ready: func() error { return nil }, Started: func(int) func() { return func() {} }})
	report.result, report.weakness = e.result.Result, r.Weakness()
	switch moved := finder.confirm(); {
	case moved != nil:
		return moved
	case err != nil:
		return err
	case e.complained:
		report.verdict = doubtful
		return errors.New("the command complained of something that it could not have")
	}
	return e.leaveOutputs()
}

// checkInputs returns where the inputs are, if the farm has staged the right bytes.
func (j *farmJob) checkInputs(root string) ([]string, error) {
	paths := make([]string, len(j.Inputs))
	for i, in := range j.Inputs {
		if in.EmptyDir {
			continue
		}
		paths[i] = filepath.Join(root, farm.InputPath(i))
		if sum, err := hashFile(paths[i]); err != nil {
			return nil, err
		} else if sum != j.hashes[i] {
			return nil, errors.New("the worker was given wrong bytes for an input")
		}
	}
	return paths, nil
}

// findTools gives the command its tools, or returns which one this machine lacks.
func (j *farmJob) findTools(finder *toolFinder) (int, error) {
	var folders []string
	for _, t := range j.tools {
		folders = append(folders, t.folders...)
	}
	folders = slices.Concat(folders, filepath.SplitList(os.Getenv("PATH")))
	_ = os.Setenv("PATH", strings.Join(folders, string(os.PathListSeparator))) // No path holds a NUL.
	for i := range j.tools {
		tool, err := finder.find(&j.tools[i])
		if err != nil {
			return i, err
		}
		j.Command.Tools = append(j.Command.Tools, tool)
	}
	return 0, nil
}

// leaveOutputs puts the result's blobs where the farm collects them. A folder goes as its
// blob, with its files apart, so that no farm can alter a name or a mode in it.
func (e *execution) leaveOutputs() error {
	for i, out := range e.result.Outputs {
		if err := e.leave(out.Digest, farm.OutputPath(i)); err != nil {
			return err
		}
		if !e.Outputs[i].Dir {
			continue
		}
		files, err := e.checkedTree(out)
		if err != nil {
			return fmt.Errorf("the folder %s %w", e.Outputs[i].Path, err)
		}
		if err := os.MkdirAll(farm.PartsPath, 0o777); err != nil {
			return err
		}
		for _, file := range files {
			if err := e.leave(file.Digest, filepath.Join(farm.PartsPath, file.Digest.String())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *execution) leave(d digest.Digest, name string) error {
	if err := os.Link(e.Cache.BlobPath(d), name); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	from, err := os.Open(e.Cache.BlobPath(d))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
