package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/audio"
	"github.com/abuild/abuild/internal/diag"
	export "github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/rules"
)

func (a *app) cookAudioVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "audio IN -o OUT.wav",
		Short:   "Cook a sound into a WAV of what a game would play, or into Ogg Vorbis or a pak",
		Example: "  abuild cook audio step.flac -o step.wav --sample-rate 22050 --channels 1\n  abuild cook audio theme.wav -o theme.ogg --normalize -16",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	flags := verb.Flags()
	output := flags.StringP("output", "o", "", "the file to write: .wav, .ogg or .pak")
	flags.String("format", "", "pcm16, adpcm or vorbis (default as the output suggests)")
	flags.Int("sample-rate", 0, "frames a second (default the source's)")
	flags.Int("channels", 0, "how many channels to mix to (default the source's)")
	flags.String("normalize", "", "the loudness in LUFS, or true for -18")
	flags.String("loop", "", "true, false, or the first frame and one past the last, as in 1000,48000")
	flags.Int("vorbis-quality", 5, "from -1 to 10")
	verb.RunE = func(_ *cobra.Command, args []string) error {
		attributes, err := audioAttributes(flags)
		if err != nil {
			return wrongCall{err}
		}
		extension := strings.ToLower(filepath.Ext(*output))
		switch format := attributes["format"]; {
		case extension != ".wav" && extension != ".ogg" && extension != ".pak":
			return wrongCall{diag.Errorf("", "cook audio needs an output that ends in .wav, .ogg or .pak").WithFix("give it as -o OUT.wav")}
		case extension == ".ogg" && format != nil && format != "vorbis":
			return wrongCall{diag.Errorf("", "an .ogg file cannot hold the format %s", format).WithFix("give -o OUT.wav")}
		case extension == ".ogg":
			attributes["format"] = "vorbis"
		case extension == ".wav" && (format == nil || format == "pcm16") && isLosslessSound(args[0]):
			return a.cookWAV(args[0], *output, attributes)
		}
		arguments, err := json.Marshal(attributes)
		if err != nil {
			return err
		}
		// JSON's values are Starlark's, but for these two.
		spelt := strings.NewReplacer(":true", ":True", ":false", ":False").Replace(string(arguments))
		return a.cookAlone(verb.Context(), "audio", ", **"+spelt, args[0], *output, func(ctx context.Context, lone *loneBuild) error {
			return writeSound(ctx, lone, *output, extension)
		})
	}
	return verb
}

// audioAttributes returns the flags that were given, as the rule's attributes.
func audioAttributes(flags *pflag.FlagSet) (map[string]any, error) {
	attributes := map[string]any{}
	for _, name := range []string{"format", "sample-rate", "channels", "normalize", "loop", "vorbis-quality"} {
		if !flags.Changed(name) {
			continue
		}
		text := flags.Lookup(name).Value.String()
		var value any = text
		if name == "loop" && strings.Contains(text, ",") {
			text = "[" + strings.Trim(text, "[]()") + "]"
		}
		if name != "format" && json.Unmarshal([]byte(strings.ToLower(text)), &value) != nil {
			return nil, diag.Errorf("", "--%s cannot be %q", name, text).WithFix("give %s", flags.Lookup(name).Usage)
		}
		attributes[strings.ReplaceAll(name, "-", "_")] = value
	}
	return attributes, nil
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

// cookWAV runs the rule's cooker straight into the output, so that a long sound
// is neither held in memory nor copied through a cache and a pak.
func (a *app) cookWAV(input, output string, attributes map[string]any) error {
	if len(a.platforms) > 0 {
		if _, err := graph.StockPlatform(rules.Files, strings.Join(a.platforms, ",")); err != nil {
			return wrongCall{err}
		}
	}
	delete(attributes, "vorbis_quality")
	return a.cookFile(audio.WAVCooker, attributes, cook.Platform{}, input, output, func(job *cook.Job, f *os.File) error {
		job.Outputs = []io.WriterAt{f}
		return audio.WAVCooker.Cook(job)
	})
}

func writeSound(ctx context.Context, lone *loneBuild, output, extension string) error {
	if extension == ".pak" {
		return moveFile(lone.pak, output)
	}
	// The asset is nearly all of the heap, and garbage must not double it.
	debug.SetGCPercent(10)
	paks := &pakFamily{paths: []string{lone.pak}}
	defer paks.close()
	r, err := paks.reader(0)
	if err != nil {
		return err
	}
	entry, err := findEntry(r, lone.assetName())
	if err != nil {
		return err
	}
	sound, err := paks.load(ctx, 0, entry)
	if err != nil {
		return err
	}
	if extension == ".ogg" {
		file, err := export.Ogg(sound.Data)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(output, file)
	}
	return atomicfile.Write(output, 0o666, func(f *os.File) error {
		w := bufio.NewWriterSize(f, 1<<18)
		if err := export.WriteWAV(w, sound.Data); err != nil {
			return err
		}
		return w.Flush()
	})
}
