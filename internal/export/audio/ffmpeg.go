package audio

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/ogg"
	"github.com/abuild/abuild/internal/source/sound"
)

// writeDecoded writes the samples of a Vorbis or MP3 sound, by the user's ffmpeg.
func writeDecoded(w io.Writer, a *cooked.Audio) error {
	extension := extensions[a.Format]
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return diag.Errorf("", "the sound is stored as %s, and decoding that needs ffmpeg, which is not on the PATH", a.Format).
			WithFix("install it, as with `apt install ffmpeg`, `brew install ffmpeg` or `winget install Gyan.FFmpeg`; or write it untouched, as %s", extension)
	}
	stream, input := &sound.Stream{}, "-f mp3"
	if a.Format == cooked.AudioFormatVorbis {
		input = "-flags2 +skip_manual -f ogg"
		if stream, err = ogg.Walk(io.NewSectionReader(bytes.NewReader(a.Encoded.Items), 0, a.Encoded.Len())); err != nil {
			return err
		}
	}
	// Where the sound starts is known only once all of it is decoded.
	decoded, err := os.CreateTemp("", "abuild-export-")
	if err != nil {
		return err
	}
	defer func() { _, _ = decoded.Close(), os.Remove(decoded.Name()) }()
	cmd := exec.Command(ffmpeg, strings.Fields(fmt.Sprintf(
		"-v error -cpuflags 0 -threads 1 -flags +bitexact %s -i pipe:0 -map 0:a:0 -ac %d -f s16le pipe:1", input, a.Channels))...)
	var messages bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(a.Encoded.Items), decoded, &messages
	if err := cmd.Run(); err != nil {
		return diag.Errorf("", "ffmpeg could not decode the sound: %v: %.500s", err, strings.TrimSpace(messages.String())).WithFix("export it as %s", extension)
	}
	size, err := decoded.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	frame := 2 * int64(a.Channels)
	want := int64(a.Frames) * frame
	n, err := io.Copy(w, io.NewSectionReader(decoded, stream.Lead(size/frame)*frame, want))
	if err != nil {
		return err
	}
	// It drops a packet that it cannot decode, as an MP3 that was cut from another starts with.
	const mostDropped = 1 << 14
	if want-n > mostDropped*frame {
		return errFrames
	}
	_, err = w.Write(make([]byte, want-n))
	return err
}
