package audio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/flac"
	"github.com/abuild/abuild/internal/source/mp3"
	"github.com/abuild/abuild/internal/source/ogg"
	"github.com/abuild/abuild/internal/source/sound"
	"github.com/abuild/abuild/internal/source/wav"
)

// sampleReader fills dst with whole frames from this one on.
type sampleReader interface {
	ReadPCM16(dst []int16, frame int64) (clipped int64, err error)
	ReadFloats(dst []float32, frame int64) error
}

// source is a sound file. It has samples, or else it is a stream.
type source struct {
	sound.Info
	samples sampleReader
	stream  *sound.Stream
	format  cooked.AudioFormat // of the stream
	// inOrder is set where reading on several threads would only repeat work.
	inOrder bool
}

// identify returns "wav", "flac", "ogg" or "mp3", by content.
func identify(r *io.SectionReader) (string, error) {
	const fix = "export it again as WAV, FLAC, Ogg Vorbis or MP3"
	w := &sound.Window{File: r}
	start := w.SkipID3(0)
	switch {
	case w.Has(0, "RIFF") || w.Has(0, "RIFX") || w.Has(0, "RF64") || w.Has(0, "BW64"):
		return "wav", nil
	case w.Has(start, "fLaC"):
		return "flac", nil
	case w.Has(start, "OggS"):
		return "ogg", nil
	}
	for _, other := range [][2]string{
		{"FORM", "AIFF"}, {"riff", "Wave64"}, {"caff", "Core Audio"}, {".snd", "Sun"}, {"wvpk", "WavPack"}, {"MThd", "MIDI"},
		{"\x30\x26\xb2\x75", "Windows Media"}, {"\x1a\x45\xdf\xa3", "WebM or Matroska"}, {"ftyp", "MP4"},
		{"\xff\xf1", "AAC"}, {"\xff\xf9", "AAC"}, {"\xff\xfd", "MPEG Layer II"}, {"\xff\xfc", "MPEG Layer II"},
	} {
		if w.Has(start, other[0]) || other[1] == "MP4" && w.Has(4, other[0]) {
			return "", &cook.Problem{Text: "is a sound in " + other[1] + " format, which abuild does not read", Fix: fix}
		}
	}
	switch {
	case mp3.Is(r):
		return "mp3", nil
	case w.Err != nil:
		return "", w.Err
	case start >= r.Size():
		return "", sound.CutShort("it has an ID3 tag and no sound")
	}
	return "", &cook.Problem{Text: fmt.Sprintf("is not a WAV, FLAC, Ogg Vorbis or MP3 sound: it starts with %+q", w.Bytes(start, 12)), Fix: fix}
}

// IsLossless reports whether a file is a WAV or a FLAC, which needs no outside decoder.
func IsLossless(r *io.SectionReader) bool {
	kind, _ := identify(r)
	return kind == "wav" || kind == "flac"
}

func open(r *io.SectionReader) (*source, error) {
	kind, err := identify(r)
	if err != nil {
		return nil, err
	}
	walk, format := ogg.Walk, cooked.AudioFormatVorbis
	switch kind {
	case "wav":
		f, err := wav.Open(r)
		if err != nil {
			return nil, err
		}
		return &source{Info: f.Info, samples: f}, nil
	case "flac":
		f, err := flac.Open(r)
		if err != nil {
			return nil, err
		}
		return &source{Info: f.Info, samples: f, inOrder: true}, nil
	case "mp3":
		walk, format = mp3.Walk, cooked.AudioFormatMp3
	}
	stream, err := walk(r)
	if err != nil {
		return nil, err
	}
	return &source{Info: stream.Info, stream: stream, format: format}, nil
}

// passesThrough reports whether the source's bytes are the asset's.
func (s *source) passesThrough(o *options) bool {
	return s.stream != nil && !o.changesSamples(&s.Info) && (o.KeepCompressed || o.Format == s.format.String())
}

// useDecoded gives a stream the samples of the WAV that it was decoded into.
func (s *source) useDecoded(r *io.SectionReader) error {
	if s.stream == nil {
		return errors.New("only Ogg Vorbis and MP3 take a second input")
	}
	f, err := wav.Open(r)
	if err != nil {
		return fmt.Errorf("what ffmpeg decoded cannot be read: %s", err.Error())
	}
	if f.SampleRate != s.SampleRate {
		return fmt.Errorf("ffmpeg decoded a sound of %d Hz at %d", s.SampleRate, f.SampleRate)
	}
	if f.Channels != s.Channels {
		s.Channels, s.ChannelMask = f.Channels, f.ChannelMask
	}
	f.Drop(s.stream.Lead(f.Frames))
	s.samples, s.stream, s.Frames = f, nil, min(s.Frames, f.Frames)
	for i := range s.Loops {
		s.Loops[i].End = min(s.Loops[i].End, s.Frames)
	}
	s.Loops = slices.DeleteFunc(s.Loops, func(l sound.Loop) bool { return l.Start >= l.End })
	return nil
}

// chooseLoops applies the loop attribute.
func (s *source) chooseLoops(o *options) error {
	switch pair := o.LoopFrames; {
	case pair != nil && pair[1] > s.Frames:
		return &cook.Problem{Text: fmt.Sprintf("is %d frames long, and `loop` ends at %d", s.Frames, pair[1]), Fix: "count the loop in the source's own frames"}
	case pair != nil:
		s.Loops = []sound.Loop{{Start: pair[0], End: pair[1]}}
	case o.Loop == nil:
	case !*o.Loop:
		s.Loops = nil
	case len(s.Loops) == 0 && s.Frames > 0:
		s.Loops = []sound.Loop{{End: s.Frames}}
	}
	return nil
}

// begin reads a job's options and opens its sound, the first of up to two inputs.
// The second is what ffmpeg made of the first.
func begin(job *cook.Job) (*source, *options, error) {
	o := new(options)
	if err := job.Start(min(max(len(job.Inputs), 1), 2), 1, o); err != nil {
		return nil, nil, err
	}
	if err := job.CheckSource(0); err != nil {
		return nil, nil, err
	}
	s, err := open(job.Inputs[0])
	if err == nil && len(job.Inputs) == 2 {
		err = s.useDecoded(job.Inputs[1])
	}
	if err != nil {
		return nil, nil, err
	}
	if s.Frames == 0 {
		s.Warn("if it should have some, export it again", "is a sound with no samples")
	}
	return s, o, s.chooseLoops(o)
}

func (s *source) report(job *cook.Job) {
	for _, warning := range s.Warnings {
		job.Warn(warning)
	}
}
