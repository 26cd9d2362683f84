// Package probe looks into a cooked asset for a report: at its size on the GPU and
// what else its type has to tell, and at how a texture came out. It is a cooker so that
// its answers are cached by content, and found in parallel within the memory limit.
package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/gpusize"
	"github.com/abuild/abuild/internal/inventory"
)

const name = "probe"

// Cooker takes an asset, and then the inputs of the cook that made it if that is a
// texture's. Read reads what it writes.
var Cooker = &cook.Cooker{
	Name: name, Kind: "Inspect", Estimate: estimate, Cook: probe,
	Prepare: func([]byte, cook.Platform) ([]byte, error) {
		return nil, errors.New("this cooker is for `abuild report` alone")
	},
}

// Answer is what was found. Bytes in a studio's own format have only a GPUSize.
type Answer struct {
	GPUSize  int64    `json:"gpu_size,omitempty"`
	Duration float64  `json:"duration,omitempty"` // of a sound or a clip, in seconds
	Texture  *Texture `json:"texture,omitempty"`
	Mesh     *Mesh    `json:"mesh,omitempty"`
	Audio    *Audio   `json:"audio,omitempty"`
	// Thumbnail is a PNG or JPEG of a texture.
	Thumbnail []byte `json:"-"`
}

// Mesh describes a cooked mesh.
type Mesh struct {
	Triangles int64 `json:"triangles"` // at the finest level of detail
	Vertices  int64 `json:"vertices"`
	Submeshes int   `json:"submeshes"`
	LODs      int   `json:"lods"`
}

// Audio describes a cooked sound.
type Audio struct {
	Format     string `json:"format"`
	SampleRate int    `json:"sample_rate"`
	Channels   int    `json:"channels"`
}

type options struct {
	Type  string          `json:"type"`
	Side  int             `json:"side,omitempty"` // the most that a thumbnail's may be
	Maker inventory.Maker `json:"maker,omitzero"`
}

// For returns the probe of an asset, or nil if its type has nothing to tell. side
// bounds a thumbnail's width and height.
func For(a *inventory.Asset, side int) *inventory.Probe {
	o := options{Type: a.Type}
	switch a.Type {
	case "texture":
		if o.Side = side; textureCooker(a.Maker.Cooker) != nil {
			o.Maker = a.Maker
		}
	case "mesh", "audio", "clip":
	default:
		return nil
	}
	text, _ := json.Marshal(o)
	return &inventory.Probe{Cooker: name, Options: text, WithInputs: o.Maker.Cooker != ""}
}

// Read reads a probe's output: a line of JSON, and then any thumbnail.
func Read(output []byte) (a Answer, err error) {
	line, rest, _ := bytes.Cut(output, []byte("\n"))
	a.Thumbnail = rest
	return a, json.Unmarshal(line, &a)
}

func estimate(job *cook.Job) int64 {
	var o options
	if cook.DecodeOptions(job.Options, &o) != nil || len(job.Inputs) == 0 {
		return 0
	}
	// Reading may copy an asset's bulk data once.
	const stripsAndThumbnail = 4 << 20
	total := 2 * job.Inputs[0].Size()
	if o.Type == "texture" {
		total += stripsAndThumbnail * int64(max(job.Threads, 1))
	}
	if maker := textureCooker(o.Maker.Cooker); maker != nil {
		total += maker.Estimate(makerJob(job, o.Maker))
	}
	return total
}

func probe(job *cook.Job) error {
	var o options
	if err := job.Start(max(len(job.Inputs), 1), 1, &o); err != nil {
		return err
	}
	data, err := cook.ReadAll(job.Inputs[0])
	if err != nil {
		return err
	}
	a := Answer{GPUSize: gpusize.Of(o.Type, data, int64(len(data)))}
	switch o.Type {
	case "texture":
		if err := a.addTexture(job, o, data); err != nil {
			return err
		}
	case "mesh":
		if m, err := cooked.ReadMesh(data); err == nil {
			a.Mesh = describeMesh(m)
		}
	case "audio":
		if s, err := cooked.ReadAudio(data); err == nil {
			a.Audio = &Audio{s.Format.String(), int(s.SampleRate), int(s.Channels)}
			a.Duration = float64(s.Frames) / float64(s.SampleRate)
		}
	case "clip":
		// The bounds leave out what JSON has no number for.
		if c, err := cooked.ReadClip(data); err == nil && c.Duration > 0 && c.Duration < 1e30 {
			a.Duration = math.Round(float64(c.Duration)*1e6) / 1e6
		}
	}
	line, err := json.Marshal(a)
	if err == nil {
		_, err = job.Outputs[0].WriteAt(append(append(line, '\n'), a.Thumbnail...), 0)
	}
	return err
}

func describeMesh(m *cooked.Mesh) *Mesh {
	d := &Mesh{Submeshes: len(m.Submeshes)}
	for i := range m.Submeshes {
		s := &m.Submeshes[i]
		d.Vertices, d.LODs = d.Vertices+int64(s.VertexCount), max(d.LODs, len(s.Lods))
		if s.Topology == cooked.TopologyTriangles && len(s.Lods) > 0 {
			d.Triangles += int64(s.Lods[0].IndexCount / 3)
		}
	}
	return d
}
