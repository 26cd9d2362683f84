// Package audio gives a cooked sound back as a file that other tools open.
package audio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-audio/audio"
	"github.com/go-audio/wav"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
)

// WAV returns the sound as 16-bit PCM, with its loops.
func WAV(asset []byte) ([]byte, error) {
	sound, err := cooked.ReadAudio(asset)
	if err != nil {
		return nil, err
	}
	if sound.Format != cooked.AudioFormatPcm16 {
		return nil, fmt.Errorf("abuild cannot decode a sound of format %s", sound.Format)
	}
	samples, channels := sound.Samples.Items, int(sound.Channels)
	if len(samples)%channels != 0 || uint64(len(samples)/channels) != sound.Frames {
		return nil, errors.New("the sound is damaged: its samples do not fill its frames")
	}

	const bits, pcm, pieceFrames = 16, 1, 1 << 12
	var file cook.Buffer
	// Given the true rate at once, the encoder would set aside room for a minute.
	encoder := wav.NewEncoder(seeker{io.NewOffsetWriter(&file, 0), &file}, 1, bits, channels, pcm)
	encoder.SampleRate = int(sound.SampleRate)
	buffer := &audio.IntBuffer{Format: &audio.Format{NumChannels: channels}}
	err = encoder.Write(buffer) // the header, which an empty sound needs too
	for piece := range slices.Chunk(samples, pieceFrames*channels) {
		buffer.Data = buffer.Data[:0]
		for _, s := range piece {
			buffer.Data = append(buffer.Data, int(s))
		}
		err = cmp.Or(err, encoder.Write(buffer))
	}
	if len(sound.Loops) > 0 {
		body := samplerChunk(sound)
		err = cmp.Or(err, encoder.AddLE([]byte("smpl")), encoder.AddLE(uint32(4*len(body))), encoder.AddLE(body))
	}
	if err := cmp.Or(err, encoder.Close()); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

// samplerChunk holds the loops, which the library cannot write.
func samplerChunk(sound *cooked.Audio) []uint32 {
	const middleC = 60
	nanosecondsPerFrame := 1e9 / sound.SampleRate
	body := []uint32{2: nanosecondsPerFrame, 3: middleC, 7: uint32(len(sound.Loops)), 8: 0}
	for i, l := range sound.Loops {
		body = append(body, uint32(i), uint32(l.Mode), uint32(l.Start), uint32(l.End-1), 0, l.Count)
	}
	return body
}

// seeker adds seeking from the end, which the encoder does as it closes.
type seeker struct {
	*io.OffsetWriter
	file *cook.Buffer
}

func (s seeker) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekEnd {
		offset, whence = offset+int64(len(s.file.Bytes())), io.SeekStart
	}
	return s.OffsetWriter.Seek(offset, whence)
}
