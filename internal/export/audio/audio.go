// Package audio gives a cooked sound back as a file that other tools open.
package audio

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/codec/adpcm"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/sound"
	"github.com/abuild/abuild/internal/source/wav"
)

var errFrames = errors.New("the sound is damaged: its samples do not fill its frames")

// extensions are those of the formats that are whole files.
var extensions = map[cooked.AudioFormat]string{cooked.AudioFormatVorbis: ".ogg", cooked.AudioFormatMp3: ".mp3"}

// Ogg returns a Vorbis sound's bytes as they are.
func Ogg(asset []byte) ([]byte, error) { return stored(asset, ".ogg") }

// MP3 returns an MP3 sound's bytes as they are.
func MP3(asset []byte) ([]byte, error) { return stored(asset, ".mp3") }

func stored(asset []byte, extension string) ([]byte, error) {
	a, err := cooked.ReadAudio(asset)
	if err != nil {
		return nil, err
	}
	own, fits := extensions[a.Format], ".wav"
	if own == extension {
		return a.Encoded.Items, nil
	} else if own != "" {
		fits += " or " + own
	}
	return nil, diag.Errorf("", "the sound is stored as %s, and export does not encode it again", a.Format).WithFix("export it as %s", fits)
}

// WAV returns the sound as 16-bit PCM, with its loops and speakers.
func WAV(asset []byte) ([]byte, error) {
	var file bytes.Buffer
	err := WriteWAV(&file, asset)
	return file.Bytes(), err
}

// WriteWAV is WAV, written in pieces.
func WriteWAV(w io.Writer, asset []byte) error {
	a, err := cooked.ReadAudio(asset)
	if err != nil {
		return err
	}
	info := sound.Info{SampleRate: int(a.SampleRate), Channels: int(a.Channels), ChannelMask: a.ChannelMask, Frames: int64(a.Frames)}
	for _, l := range a.Loops {
		info.Loops = append(info.Loops, sound.Loop{Start: int64(l.Start), End: int64(l.End), Mode: uint32(l.Mode), Count: l.Count})
	}
	before, after, err := wav.Envelope(&info)
	if err != nil {
		return err
	}
	if _, err := w.Write(before); err != nil {
		return err
	}
	switch a.Format {
	case cooked.AudioFormatPcm16:
		err = writePCM16(w, a)
	case cooked.AudioFormatAdpcm:
		err = writeADPCM(w, a)
	default:
		err = writeDecoded(w, a)
	}
	if err == nil {
		_, err = w.Write(after)
	}
	return err
}

func writePCM16(w io.Writer, a *cooked.Audio) error {
	if uint64(len(a.Samples.Items)) != a.Frames*uint64(a.Channels) {
		return errFrames
	}
	for piece := range slices.Chunk(a.Samples.Items, 1<<18) {
		if _, err := w.Write(wav.Bytes(piece)); err != nil {
			return err
		}
	}
	return nil
}

func writeADPCM(w io.Writer, a *cooked.Audio) error {
	channels, frames := int(a.Channels), uint64(a.BlockFrames)
	if frames == 0 || a.BlockBytes > 1<<16 || frames != uint64(adpcm.IMAFrames(int(a.BlockBytes), channels)) ||
		uint64(len(a.Encoded.Items)) != (a.Frames+frames-1)/frames*uint64(a.BlockBytes) {
		return errFrames
	}
	decoded, left := make([]int16, int(frames)*channels), a.Frames
	for block := range slices.Chunk(a.Encoded.Items, int(a.BlockBytes)) {
		if err := adpcm.DecodeIMA(decoded, block, channels); err != nil {
			return err
		}
		n := min(frames, left)
		if _, err := w.Write(wav.Bytes(decoded[:int(n)*channels])); err != nil {
			return err
		}
		left -= n
	}
	return nil
}
