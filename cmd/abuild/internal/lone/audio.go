package lone

import (
	"bufio"
	"context"
	"io"
	"os"
	"runtime/debug"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export"
	audioexport "github.com/abuild/abuild/internal/export/audio"
)

// Audio cooks a sound into a WAV of what a game would play, or into Ogg Vorbis or a pak.
func (j *Job) Audio(ctx context.Context, d *driver.Driver) error {
	if err := j.checkOutput("audio", ".wav", ".ogg", ".pak"); err != nil {
		return err
	}
	switch extension, format := extensionOf(j.Output), j.Attributes["format"]; {
	case extension == ".ogg" && format != nil && format != "vorbis":
		return diag.WrongCall(diag.Errorf("", "an .ogg file cannot hold the format %s", format).WithFix("give -o OUT.wav"))
	case extension == ".ogg":
		j.Attributes["format"] = "vorbis"
	case extension == ".wav" && (format == nil || format == "pcm16") && isLosslessSound(j.Input):
		return j.cookWAV(d)
	}
	return j.byRule(ctx, d, "audio", func(paks *export.Paks, name string) error { return writeSound(ctx, paks, name, j.Output) })
}

// cookWAV runs the rule's cooker straight into the output, so that a long sound
// is neither held in memory nor copied through a cache and a pak.
func (j *Job) cookWAV(d *driver.Driver) error {
	if _, err := stockPlatform(d); err != nil {
		return err
	}
	delete(j.Attributes, "vorbis_quality")
	return j.direct(d, audio.WAVCooker, cook.Platform{}, func(job *cook.Job, f *os.File) error {
		job.Outputs = []io.WriterAt{f}
		return audio.WAVCooker.Cook(job)
	})
}

func isLosslessSound(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return audio.IsLossless(io.NewSectionReader(f, 0, info.Size()))
}

func writeSound(ctx context.Context, paks *export.Paks, name, output string) error {
	// The asset is nearly all of the heap, and garbage must not double it.
	debug.SetGCPercent(10)
	sound, _, err := paks.Load(ctx, name)
	if err != nil {
		return err
	}
	if extensionOf(output) == ".ogg" {
		file, err := audioexport.Ogg(sound.Data)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(output, file)
	}
	return atomicfile.Write(output, 0o666, func(f *os.File) error {
		w := bufio.NewWriterSize(f, 1<<18)
		if err := audioexport.WriteWAV(w, sound.Data); err != nil {
			return err
		}
		return w.Flush()
	})
}
