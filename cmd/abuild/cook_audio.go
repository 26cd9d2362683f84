package main

import (
	"github.com/spf13/cobra"

	"github.com/abuild/abuild/cmd/abuild/internal/lone"
)

func (a *app) cookAudioVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "audio IN -o OUT.wav",
		Short:   "Cook a sound into a WAV of what a game would play, or into Ogg Vorbis or a pak",
		Example: "  abuild cook audio step.flac -o step.wav --sample-rate 22050 --channels 1\n  abuild cook audio theme.wav -o theme.ogg --normalize -16",
	}
	flags := verb.Flags()
	flags.String("format", "", "the `FORMAT`: pcm16, adpcm or vorbis (default: as the output suggests)")
	flags.Int("sample-rate", 0, "resample to `N` frames a second (default: the source's)")
	flags.Int("channels", 0, "mix to `N` channels (default: the source's)")
	flags.String("normalize", "", "the loudness in `LUFS`, or true for -18")
	flags.String("loop", "", "loop these `FRAMES`, from the first to one past the last as in 1000,48000; true loops all, and false none")
	flags.Int("vorbis-quality", 5, "the quality `N` of Vorbis, from -1 to 10")
	return a.withCook(verb, ".wav, .ogg or .pak", (*lone.Job).Audio)
}
