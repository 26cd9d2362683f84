// Package farm has abuild run on a farm's worker, through the Remote Execution API. It
// carries a job there and a report back, and reads neither.
//
// Every Action is the same command, in a folder whose names say nothing of the workspace:
//
//	abuild      the program
//	job         what it is to do
//	input/N     the inputs
//	report      how it went, written whether or not it succeeds
//	output-N    the outputs
//	parts/      the files of those outputs that are folders
package farm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/internal/remote"
)

// What the worker is started with, and finds or leaves in its folder.
const (
	// Flag changes with the form of a job or a report, so that another abuild refuses it.
	Flag       = "--run-farm-job-1"
	JobPath    = "job"
	ReportPath = "report"
	PartsPath  = "parts"
)

// InputPath is where the worker finds an input.
func InputPath(i int) string { return "input/" + strconv.Itoa(i) }

// OutputPath is where the worker leaves an output.
func OutputPath(i int) string { return "output-" + strconv.Itoa(i) }

// setUpTime is what a worker is allowed beyond an action's own time.
const setUpTime = time.Minute

// Farm is safe for concurrent use.
type Farm struct {
	team    *remote.Team
	courier *courier.Courier
	program func() (*program, error)
}

// New touches no file.
func New(team *remote.Team, c *courier.Courier) *Farm {
	return &Farm{team, c, sync.OnceValues(func() (*program, error) { return loadProgram(team.Binary, c) })}
}

// Refusal returns why the team's binary must not be used, if it names one.
func (f *Farm) Refusal() (Refusal, bool) {
	if f.team.Binary == "" {
		return Refusal{}, false
	}
	_, err := f.program()
	return errors.AsType[Refusal](err)
}

// Input is a file of this machine's. One with no Path holds a place and is not sent.
type Input struct {
	courier.Local
	Path       string
	Executable bool
}

// Request is one run of the worker.
type Request struct {
	Job     []byte
	Inputs  []Input
	Outputs int
	Parts   bool
	// Properties, each NAME=VALUE, replace the team's of the same name.
	Properties []string
	Timeout    time.Duration
	NoCache    bool
}

// Order is a request in the farm's terms.
type Order struct {
	farm    *Farm
	request *Request
	action  remote.Digest
	blobs   []remote.Blob
	outputs []string
}

// Prepare digests all that a request sends.
func (f *Farm) Prepare(r *Request) (*Order, error) {
	program, err := f.program()
	if err != nil {
		return nil, err
	}
	o := &Order{farm: f, request: r}
	var root merkle.Folder
	root.Add(merkle.File{Path: program.name, Digest: o.add(program.blob), Executable: true})
	root.Add(merkle.File{Path: JobPath, Digest: o.add(remote.BlobOf(r.Job))})
	for i, in := range r.Inputs {
		if in.Path == "" {
			continue
		}
		blob, err := f.courier.Offer(in.Local, in.Path)
		if err != nil {
			return nil, err
		}
		root.Add(merkle.File{Path: InputPath(i), Digest: o.add(blob), Executable: in.Executable})
	}
	folders, err := root.Encode()
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		o.add(remote.BlobOf(folder))
	}
	platform := f.platform(r.Properties)
	command, err := proto.Marshal(o.command(program, platform))
	if err != nil {
		return nil, err
	}
	action, err := proto.Marshal(&repb.Action{
		CommandDigest: o.add(remote.BlobOf(command)).Proto(), InputRootDigest: remote.DigestOf(folders[0]).Proto(),
		Timeout: durationpb.New(r.Timeout + setUpTime), DoNotCache: r.NoCache, Platform: platform,
	})
	o.action = o.add(remote.BlobOf(action))
	return o, err
}

func (o *Order) add(b remote.Blob) remote.Digest {
	o.blobs = append(o.blobs, b)
	return b.Digest
}

//nolint:staticcheck // Servers of API 2.0 know only the deprecated fields.
func (o *Order) command(p *program, platform *repb.Platform) *repb.Command {
	c := &repb.Command{Arguments: []string{"./" + p.name, Flag}, Platform: platform, OutputFiles: []string{ReportPath}}
	if p.searchPath != "" {
		c.EnvironmentVariables = []*repb.Command_EnvironmentVariable{{Name: "PATH", Value: p.searchPath}}
	}
	for i := range o.request.Outputs {
		c.OutputFiles = append(c.OutputFiles, OutputPath(i))
	}
	if slices.Sort(c.OutputFiles); o.request.Parts {
		c.OutputDirectories = []string{PartsPath}
	}
	o.outputs = slices.Sorted(slices.Values(slices.Concat(c.OutputFiles, c.OutputDirectories)))
	c.OutputPaths = o.outputs
	return c
}

// platform leaves out a property whose value is empty, so that a target can drop one.
func (f *Farm) platform(own []string) *repb.Platform {
	values := map[string]string{}
	maps.Copy(values, f.team.Properties)
	for _, property := range own {
		name, value, _ := strings.Cut(property, "=")
		values[name] = value
	}
	var p *repb.Platform
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			p = cmp.Or(p, &repb.Platform{})
			p.Properties = append(p.Properties, &repb.Platform_Property{Name: name, Value: values[name]})
		}
	}
	return p
}

func (o *Order) about(ctx context.Context) context.Context {
	about := remote.AboutOf(ctx)
	about.Outputs, about.Timeout = o.outputs, o.request.Timeout+setUpTime
	return remote.WithAbout(ctx, about)
}

// Cached returns the reply that the farm has kept. Some farms never look for it themselves.
func (o *Order) Cached(ctx context.Context) (*Reply, error) {
	result, err := o.farm.team.Executor.Result(o.about(ctx), o.action)
	if err != nil {
		return nil, err
	}
	if result.GetExitCode() != 0 {
		return nil, remote.ErrMissing
	}
	return o.receive(ctx, result)
}

// Execute has a worker run the order, whatever the farm has kept. The user has been
// warned of any error but a [Silence].
func (o *Order) Execute(ctx context.Context) (*Reply, error) {
	response, err := o.farm.team.Executor.Execute(o.about(ctx), o.action, o.blobs, true)
	if err != nil {
		return nil, err
	}
	if response.GetStatus().GetCode() != 0 {
		return nil, Silence("was stopped by the farm, which allows it no more time")
	}
	return o.receive(ctx, response.GetResult())
}
