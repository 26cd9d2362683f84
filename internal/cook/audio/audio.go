// Package audio cooks a sound into samples that a mixer reads in place.
package audio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/wav"
)

// Cooker takes one sound and writes one audio asset.
var Cooker = &cook.Cooker{Name: "audio", Kind: "Audio", Prepare: prepare, Estimate: estimate, Cook: cookAudio}

// attributes are the rule's. One that is absent or null keeps its default.
type attributes struct {
	Format string `json:"format"`
	Loop   *bool  `json:"loop,omitempty"`
}

type options struct {
	attributes
	Endian string `json:"endian"`
}

func prepare(raw []byte, platform cook.Platform) ([]byte, error) {
	a := attributes{Format: "pcm16"}
	if err := cook.DecodeOptions(raw, &a); err != nil {
		return nil, err
	}
	if a.Format != "pcm16" {
		return nil, diag.Errorf("", "format %q is not supported", a.Format).WithFix("use pcm16")
	}
	if _, err := cooked.ParseOrder(platform.Endian); err != nil {
		return nil, err
	}
	return json.Marshal(options{a, platform.Endian})
}

// pieceSamples are converted at a time, so memory does not grow with length.
const pieceSamples = 1 << 19

func estimate(job *cook.Job) int64 {
	// A piece as read, as converted and as swapped, and as much again of garbage.
	pieces := int64(max(job.Threads, 1)) * pieceSamples * (8 + 2 + 2) * 2
	if len(job.Inputs) == 1 {
		pieces = min(pieces, job.Inputs[0].Size()*(1+2+2))
	}
	return 1<<20 + pieces
}

func cookAudio(job *cook.Job) error {
	var o options
	if err := cmp.Or(job.Expect(1, 1), cook.DecodeOptions(job.Options, &o)); err != nil {
		return err
	}
	order, err := cooked.ParseOrder(o.Endian)
	if err != nil {
		return err
	}
	if err := job.CheckSource(0); err != nil {
		return err
	}
	src, err := wav.Open(job.Inputs[0])
	if err != nil {
		return err
	}
	for _, warning := range src.Warnings {
		job.Warn(warning)
	}
	samples := src.Frames * int64(src.Channels)
	if samples == 0 {
		job.Warn(cook.Problem{Text: "is a sound with no samples", Fix: "if it should have some, export it again"})
	}
	const allButSamples = 1 << 16
	if 2*samples > math.MaxUint32-allButSamples {
		return &cook.Problem{
			Text: fmt.Sprintf("is too long: it makes %d MiB as pcm16, and an asset must be under 4 GiB", 2*samples>>20),
			Fix:  "cut it into parts",
		}
	}
	sound := &cooked.Audio{
		Format:      cooked.AudioFormatPcm16,
		SampleRate:  uint32(src.SampleRate),
		Channels:    uint32(src.Channels),
		ChannelMask: src.ChannelMask,
		Frames:      uint64(src.Frames),
		Loops:       loops(src, o.Loop),
		Samples:     cooked.Reserve[int16](samples),
	}
	w, err := cooked.Begin(job.Outputs[0], sound, order)
	if err != nil {
		return err
	}
	if err := writeSamples(sound, src, job); err != nil {
		return err
	}
	return w.Close()
}

func loops(src *wav.File, wanted *bool) []cooked.AudioLoop {
	switch {
	case wanted != nil && !*wanted:
		return nil
	case wanted != nil && len(src.Loops) == 0 && src.Frames > 0:
		return []cooked.AudioLoop{{End: uint64(src.Frames)}}
	}
	var all []cooked.AudioLoop
	for _, l := range src.Loops {
		all = append(all, cooked.AudioLoop{Start: uint64(l.Start), End: uint64(l.End), Mode: cooked.AudioLoopMode(l.Mode), Count: l.Count})
	}
	return all
}

func writeSamples(sound *cooked.Audio, src *wav.File, job *cook.Job) error {
	channels := int64(src.Channels)
	pieceFrames := pieceSamples / channels
	errs := make([]error, (src.Frames+pieceFrames-1)/pieceFrames)
	var clipped atomic.Int64
	parallel.For(job.Threads, len(errs), func(i int) {
		first := int64(i) * pieceFrames
		piece := make([]int16, min(pieceFrames, src.Frames-first)*channels)
		n, err := src.ReadPCM16(piece, first)
		if err == nil {
			_, err = sound.Samples.WriteAt(piece, first*channels)
		}
		clipped.Add(n)
		errs[i] = err
	})
	if n := clipped.Load(); n > 0 {
		job.Warn(cook.Problem{
			Text: fmt.Sprintf("is clipped: %d sample(s) are beyond full scale or not numbers", n),
			Fix:  "lower its level and export it again",
		})
	}
	return cmp.Or(errs...)
}
