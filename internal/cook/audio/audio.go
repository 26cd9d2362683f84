// Package audio cooks a sound into what a mixer reads in place or streams.
//
// Most sounds take the one cooker "audio". The others serve the outside programs
// that rules/audio.star runs: "audio_plan" tells which are needed, "audio_wav"
// makes oggenc's input, and "audio_vorbis" makes an asset of its output.
package audio

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio/internal/dsp"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/sound"
	"github.com/abuild/abuild/internal/source/wav"
)

var (
	// Cooker takes a sound, and then what ffmpeg decoded of it if the plan asks for
	// that. It writes an audio asset.
	Cooker = &cook.Cooker{Name: "audio", Kind: "Audio", Prepare: prepareAsset, Estimate: estimate, Cook: cookAudio}
	// WAVCooker takes the same, and writes the samples and loops as a 16-bit WAV.
	WAVCooker = &cook.Cooker{Name: "audio_wav", Kind: "Audio", Prepare: prepareStep, Estimate: estimate, Cook: cookWAV}

	// Cookers are all of this package's.
	Cookers = []*cook.Cooker{
		Cooker, WAVCooker,
		{Name: "audio_plan", Kind: "AudioPlan", Prepare: prepareStep, Estimate: estimateWalk, Cook: cookPlan},
		{Name: "audio_vorbis", Kind: "Vorbis", Prepare: prepareAsset, Estimate: estimateWalk, Cook: cookVorbis},
	}
)

// estimateWalk covers a piece being copied, a header with cover art as it grows,
// and the seek points.
func estimateWalk(job *cook.Job) int64 {
	size := job.FirstSize()
	return 2<<20 + min(3*size, 48<<20) + size/64
}

func estimate(job *cook.Job) int64 {
	var o options
	if len(job.Inputs) == 0 || cook.DecodeOptions(job.Options, &o) != nil {
		return 0
	}
	r, threads := job.Inputs[len(job.Inputs)-1], int64(max(job.Threads, 1))
	// A piece as read, as converted and as written, and as much again of garbage.
	const piece = pieceSamples * (8 + 2 + 2) * 2
	// A FLAC's description is guessed, since its length may take a whole pass to find.
	in, total := sound.Info{SampleRate: 192000, Channels: 8}, int64(2<<20)
	switch kind, _ := identify(r); kind {
	case "wav":
		f, err := wav.Open(r)
		if err != nil {
			return total
		}
		if in = f.Info; !o.changesSamples(&in) {
			return total + min(threads*piece, in.Frames*int64(in.Channels)*(8+2+2))
		}
	case "flac":
		const largestBlock = 8 << 16 * (8 + 4) * 2
		threads, total = 1, estimateWalk(job)+largestBlock
	default:
		return estimateWalk(job)
	}
	const floats = pieceSamples * 4 * 2 * 2
	return total + threads*(piece+floats+dsp.Memory(in.SampleRate, cmp.Or(o.SampleRate, in.SampleRate), max(in.Channels, o.Channels)))
}

func cookAudio(job *cook.Job) error {
	s, o, err := begin(job)
	if err != nil {
		return err
	}
	s.report(job)
	if s.passesThrough(o) {
		return writeStream(job, o, s)
	}
	if f, ok := s.samples.(*wav.File); ok && o.Format == "adpcm" && !o.changesSamples(&s.Info) {
		if blocks, blockBytes := f.IMABlocks(); blocks != nil {
			a, err := newADPCM(&s.Info, blockBytes)
			if err != nil {
				return err
			}
			// Decoding them finds any that are damaged.
			check := output{Info: s.Info, read: f.ReadPCM16, threads: job.Threads, job: job}
			if err := check.eachPiece(int(a.BlockFrames), func([]int16, int64) error { return nil }); err != nil {
				return err
			}
			return writeAsset(job, o, a, func() error { return copyEncoded(a, blocks) })
		}
	}
	out, err := process(job, s, o)
	switch {
	case err != nil:
		return err
	case o.Format == "adpcm":
		return writeADPCM(out, o)
	case o.Format == "pcm16":
		return writePCM16(out, o)
	}
	return errors.New("this cooker does not encode Vorbis, which the audio rule has oggenc do")
}

func cookPlan(job *cook.Job) error {
	var o options
	if err := job.Start(1, 1, &o); err != nil {
		return err
	}
	plan := struct {
		Decode string `json:"decode"` // the format that ffmpeg must decode, or ""
		Encode bool   `json:"encode"` // whether oggenc must run
	}{Encode: o.Format == "vorbis"}
	if !IsLossless(job.Inputs[0]) {
		s, _, err := begin(job)
		if err != nil {
			return err
		}
		if plan.Decode = s.format.String(); s.passesThrough(&o) {
			plan.Decode, plan.Encode = "", false
		}
	}
	return cook.WriteJSON(job.Outputs[0], plan)
}

func cookWAV(job *cook.Job) error {
	s, o, err := begin(job)
	if err != nil {
		return err
	}
	s.report(job)
	out, err := process(job, s, o)
	if err != nil {
		return err
	}
	const vorbisRate, vorbisChannels = 200000, 255 // the most that libvorbis takes
	if o.Format == "vorbis" && (out.SampleRate > vorbisRate || out.Channels > vorbisChannels) {
		return &cook.Problem{
			Text: fmt.Sprintf("is %d channel(s) at %d Hz, and Vorbis takes up to %d at %d", out.Channels, out.SampleRate, vorbisChannels, vorbisRate),
			Fix:  "set a lower `sample_rate` or `channels`",
		}
	}
	before, after, err := wav.Envelope(&out.Info)
	if err != nil {
		return err
	}
	write := func(b []byte, frame int64) error {
		_, err := job.Outputs[0].WriteAt(b, int64(len(before))+2*frame*int64(out.Channels))
		return err
	}
	if _, err := job.Outputs[0].WriteAt(before, 0); err != nil {
		return err
	}
	if err := out.eachPiece(1, func(piece []int16, frame int64) error { return write(wav.Bytes(piece), frame) }); err != nil || after == nil {
		return err
	}
	return write(after, out.Frames)
}

// cookVorbis takes what oggenc wrote and the WAV that it read, which has the loops.
func cookVorbis(job *cook.Job) error {
	var o options
	if err := job.Start(2, 1, &o); err != nil {
		return err
	}
	encoded, err := open(job.Inputs[0])
	if err != nil {
		return fmt.Errorf("what oggenc wrote cannot be read: %s", err.Error())
	}
	given, err := wav.Open(job.Inputs[1])
	if err != nil {
		return err
	}
	if encoded.format != cooked.AudioFormatVorbis || encoded.Frames != given.Frames || encoded.Channels != given.Channels {
		return fmt.Errorf("oggenc was given %d frames of %d channel(s), and wrote %d of %d", given.Frames, given.Channels, encoded.Frames, encoded.Channels)
	}
	encoded.Loops, encoded.ChannelMask = given.Loops, cmp.Or(given.ChannelMask, encoded.ChannelMask)
	return writeStream(job, &o, encoded)
}
