package audio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio/internal/dsp"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/sound"
)

// pieceSamples are converted at a time, so memory does not grow with length.
const pieceSamples = 1 << 19

// mostBytes of samples leave room in an asset for its seek points and loops.
const mostBytes = math.MaxUint32 - 1<<25

func checkSize(size int64, format string) error {
	if size <= mostBytes {
		return nil
	}
	return &cook.Problem{
		Text: fmt.Sprintf("is too long: it makes %d MiB as %s, and an asset must be under 4 GiB", size>>20, format),
		Fix:  "cut it into parts",
	}
}

// output is a sound as the attributes want it. Its samples are made as they are read.
type output struct {
	sound.Info
	read    func(dst []int16, frame int64) (clipped int64, err error)
	threads int
	job     *cook.Job
}

func process(job *cook.Job, s *source, o *options) (*output, error) {
	if s.samples == nil {
		return nil, errors.New("a compressed sound must be decoded first, as the audio rule has ffmpeg do")
	}
	out := &output{Info: s.Info, read: s.samples.ReadPCM16, threads: job.Threads, job: job}
	if s.inOrder {
		out.threads = 1
	}
	if !o.changesSamples(&s.Info) {
		return out, nil
	}
	signal := dsp.Signal{Rate: s.SampleRate, Channels: s.Channels, Mask: s.ChannelMask, Frames: s.Frames, Read: s.samples.ReadFloats}
	var loops []dsp.Loop
	for _, l := range s.Loops {
		loops = append(loops, dsp.Loop{Start: l.Start, End: l.End, Alternating: l.Mode == uint32(cooked.AudioLoopModeAlternating)})
	}
	// The resampler gets the fewer channels.
	channels := cmp.Or(o.Channels, s.Channels)
	signal, loops, err := dsp.Resample(dsp.Mix(signal, min(channels, s.Channels)), cmp.Or(o.SampleRate, s.SampleRate), loops)
	if err != nil {
		return nil, err
	}
	signal = dsp.Mix(signal, channels)
	out.SampleRate, out.Channels, out.ChannelMask, out.Frames = signal.Rate, signal.Channels, signal.Mask, signal.Frames
	out.Loops = slices.Clone(s.Loops)
	for i, l := range loops {
		out.Loops[i].Start, out.Loops[i].End = l.Start, l.End
	}
	gain := 1.0
	if o.LUFS != nil && out.Frames > 0 {
		// What no format could hold is refused before it is measured.
		if err := checkSize(out.Frames*int64(out.Channels)/2, "adpcm"); err != nil {
			return nil, err
		}
		if gain, err = out.gain(signal, *o.LUFS); err != nil {
			return nil, err
		}
	}
	out.read = func(dst []int16, frame int64) (int64, error) { return signal.ReadPCM16(dst, frame, gain) }
	return out, nil
}

func (out *output) gain(signal dsp.Signal, target float64) (float64, error) {
	loudness, err := dsp.Measure(signal, out.threads)
	if err != nil {
		return 0, err
	}
	gain, reached, limited := loudness.Gain(target)
	if loudness.Silent() {
		out.job.Warn(cook.Problem{Text: "is silent, or too quiet to measure, so its level is left as it is", Fix: "set normalize = False for it"})
	} else if limited {
		out.job.Warn(cook.Problem{
			Text: fmt.Sprintf("is normalized to %.1f LUFS, since its peaks would clip at %v", reached, target),
			Fix:  "lower `normalize`, or limit its peaks in an audio editor",
		})
	}
	return gain, nil
}

// eachPiece hands all the samples to write, on several threads. Each piece starts
// at a multiple of unit frames.
func (out *output) eachPiece(unit int, write func(piece []int16, frame int64) error) error {
	pieceFrames := int64(max(pieceSamples/out.Channels/unit, 1) * unit)
	errs := make([]error, (out.Frames+pieceFrames-1)/pieceFrames)
	var clipped, failed atomic.Int64
	failed.Store(math.MaxInt64)
	parallel.For(out.threads, len(errs), func(i int) {
		if int64(i) > failed.Load() { // The first error is still the one reported.
			return
		}
		first := int64(i) * pieceFrames
		piece := make([]int16, min(pieceFrames, out.Frames-first)*int64(out.Channels))
		n, err := out.read(piece, first)
		if err == nil {
			err = write(piece, first)
		}
		clipped.Add(n)
		if errs[i] = err; err != nil {
			failed.Store(int64(i))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if n := clipped.Load(); n > 0 {
		out.job.Warn(cook.Problem{
			Text: fmt.Sprintf("is clipped: %d sample(s) are beyond full scale or not numbers", n),
			Fix:  "lower its level and export it again, or set `normalize`",
		})
	}
	return nil
}
