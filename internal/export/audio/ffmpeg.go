package audio

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
)

// writeDecoded writes the samples of a Vorbis or MP3 sound, by the user's ffmpeg.
func writeDecoded(w io.Writer, a *cooked.Audio) error {
	extension := extensions[a.Format]
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return diag.Errorf("", "the sound is stored as %s, and decoding that needs ffmpeg, which is not on the PATH", a.Format).
			WithFix("export it as %s, or install ffmpeg", extension)
	}
	cmd := exec.Command(ffmpeg, strings.Fields(fmt.Sprintf(
		"-v error -cpuflags 0 -threads 1 -flags +bitexact -f %s -i pipe:0 -map 0:a:0 -ac %d -f s16le pipe:1", extension[1:], a.Channels))...)
	var messages bytes.Buffer
	frame := 2 * int64(a.Channels)
	samples := &trimmer{w: w, left: int64(a.Frames) * frame}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(a.Encoded.Items), samples, &messages
	if err := cmd.Run(); err != nil {
		return diag.Errorf("", "ffmpeg could not decode the sound: %v: %.500s", err, strings.TrimSpace(messages.String())).WithFix("export it as %s", extension)
	}
	// It drops a packet that it cannot decode, as an MP3 that was cut from another starts with.
	const mostDropped = 1 << 14
	if samples.left > mostDropped*frame {
		return errFrames
	}
	_, err = w.Write(make([]byte, samples.left))
	return err
}

// trimmer drops the padding that follows a sound, which ffmpeg may leave in.
type trimmer struct {
	w    io.Writer
	left int64
}

func (t *trimmer) Write(b []byte) (int, error) {
	n, err := t.w.Write(b[:min(int64(len(b)), t.left)])
	t.left -= int64(n)
	return len(b), err
}
