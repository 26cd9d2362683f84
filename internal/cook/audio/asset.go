package audio

import (
	"cmp"
	"io"
	"math"

	"github.com/abuild/abuild/internal/codec/adpcm"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/source/sound"
)

// A sound in pcm16 or adpcm has seek points once it is this many steps long.
const longSound = 10

func newAsset(s *sound.Info, format cooked.AudioFormat) *cooked.Audio {
	a := &cooked.Audio{
		Format: format, SampleRate: uint32(s.SampleRate), Channels: uint32(s.Channels), ChannelMask: s.ChannelMask, Frames: uint64(s.Frames),
	}
	for _, l := range s.Loops {
		a.Loops = append(a.Loops, cooked.AudioLoop{Start: uint64(l.Start), End: uint64(l.End), Mode: cooked.AudioLoopMode(l.Mode), Count: l.Count})
	}
	return a
}

// evenPoints returns the seek points of a format whose blocks are all alike.
func evenPoints(s *sound.Info, blockFrames, blockBytes int64) (points []cooked.AudioSeekPoint) {
	step := sound.SeekStep(s.SampleRate)
	if s.Frames < longSound*step {
		return nil
	}
	for block := int64(0); block*blockFrames < s.Frames; block += max(step/blockFrames, 1) {
		points = append(points, cooked.AudioSeekPoint{Frame: uint64(block * blockFrames), Offset: uint64(block * blockBytes)})
	}
	return points
}

// writeAsset writes a, whose reserved data fill writes.
func writeAsset(job *cook.Job, o *options, a *cooked.Audio, fill func() error) error {
	w, err := cooked.Begin(job.Outputs[0], a, o.Order)
	if err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return w.Close()
}

func writePCM16(out *output, o *options) error {
	channels := int64(out.Channels)
	if err := checkSize(2*out.Frames*channels, "pcm16"); err != nil {
		return err
	}
	a := newAsset(&out.Info, cooked.AudioFormatPcm16)
	a.SeekPoints, a.Samples = evenPoints(&out.Info, 1, 2*channels), cooked.Reserve[int16](out.Frames*channels)
	return writeAsset(out.job, o, a, func() error {
		return out.eachPiece(1, func(piece []int16, frame int64) error {
			_, err := a.Samples.WriteAt(piece, frame*channels)
			return err
		})
	})
}

func newADPCM(s *sound.Info, blockBytes int) (*cooked.Audio, error) {
	frames := int64(adpcm.IMAFrames(blockBytes, s.Channels))
	size := (s.Frames + frames - 1) / frames * int64(blockBytes)
	if err := checkSize(size, "adpcm"); err != nil {
		return nil, err
	}
	a := newAsset(s, cooked.AudioFormatAdpcm)
	a.BlockFrames, a.BlockBytes = uint32(frames), uint32(blockBytes)
	a.SeekPoints, a.Encoded = evenPoints(s, frames, int64(blockBytes)), cooked.Reserve[byte](size)
	return a, nil
}

func writeADPCM(out *output, o *options) error {
	// A WAV states a block's size in 16 bits.
	blockBytes := min(512, math.MaxUint16/out.Channels&^3) * out.Channels
	a, err := newADPCM(&out.Info, blockBytes)
	if err != nil {
		return err
	}
	frames := int(a.BlockFrames)
	return writeAsset(out.job, o, a, func() error {
		return out.eachPiece(frames, func(piece []int16, frame int64) error {
			blocks := make([]byte, (len(piece)/out.Channels+frames-1)/frames*blockBytes)
			adpcm.EncodeIMA(blocks, piece, out.Channels, blockBytes)
			_, err := a.Encoded.WriteAt(blocks, frame/int64(frames)*int64(blockBytes))
			return err
		})
	})
}

// writeStream writes an Ogg or MP3 file as it is.
func writeStream(job *cook.Job, o *options, s *source) error {
	r := job.Inputs[0]
	if err := checkSize(r.Size(), s.format.String()); err != nil {
		return err
	}
	a := newAsset(&s.Info, s.format)
	a.SkipFrames, a.PrerollFrames = uint32(min(s.stream.Skip, math.MaxUint32)), uint32(s.stream.Preroll)
	for _, p := range s.stream.Points {
		a.SeekPoints = append(a.SeekPoints, cooked.AudioSeekPoint{Frame: uint64(p.Frame), Offset: uint64(p.Offset)})
	}
	a.Encoded = cooked.Reserve[byte](r.Size())
	return writeAsset(job, o, a, func() error { return copyEncoded(a, r) })
}

// copyEncoded fills the encoded bytes from r, and with zeros if r ends first.
func copyEncoded(a *cooked.Audio, r *io.SectionReader) error {
	const piece = 1 << 20
	for at := int64(0); at < a.Encoded.Len(); at += piece {
		n := min(piece, a.Encoded.Len()-at)
		b, readErr := sound.Read(r, at, n)
		_, err := a.Encoded.WriteAt(append(b, make([]byte, n-int64(len(b)))...), at)
		if err = cmp.Or(readErr, err); err != nil {
			return err
		}
	}
	return nil
}
