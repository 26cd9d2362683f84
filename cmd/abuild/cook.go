package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/graph"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/export/ktx2"
	textureexport "github.com/abuild/abuild/internal/export/texture"
	"github.com/abuild/abuild/rules"
)

func (a *app) cookVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:   "cook",
		Short: "Run one cooker on one file, with no workspace",
		Args:  cobra.ArbitraryArgs,
		// The flags are those of the kind that was meant.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(verb *cobra.Command, args []string) error {
			m := diag.Errorf("", "cook needs a kind of asset").WithFix("try `abuild cook texture IN -o OUT.ktx2`")
			if len(args) > 0 {
				m.Text = fmt.Sprintf("cook has no kind of asset %q", args[0])
				m = m.Suggest(args[0], subverbs(verb))
			}
			return wrongCall{m}
		},
	}
	verb.AddCommand(a.cookTextureVerb(), a.cookModelVerb(), a.cookAudioVerb())
	return verb
}

func (a *app) cookTextureVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "texture IN -o OUT.ktx2",
		Short:   "Cook an image into a KTX2 file, or into a PNG of what a GPU would show",
		Example: "  abuild cook texture bark.png -o bark.ktx2 --format astc6x6",
		Args:    cobra.ExactArgs(1),
	}
	flags := verb.Flags()
	output := flags.StringP("output", "o", "", "the file to write: .ktx2, .png or .hdr")
	attributes := map[string]any{
		"usage":            flags.String("usage", "", "color, normal, data, ui or hdr (default color, or as the source and the format suggest)"),
		"format":           flags.String("format", "auto", "auto, rgba8, r8, rg8, rgba16f, bc1, bc3, bc4, bc5, bc6h, bc7, etc2, etc2a, eac_r, eac_rg, astc4x4, astc6x6 or astc8x8"),
		"quality":          flags.String("quality", "default", "fast, default or best"),
		"mips":             flags.Bool("mips", false, "make mips (default true, except for ui)"),
		"max_size":         flags.Int("max-size", 0, "the most texels on a side"),
		"alpha_cutoff":     flags.Float64("alpha-cutoff", 0, "keep the share of texels that pass this alpha test in every mip"),
		"alpha_is_opacity": flags.Bool("alpha-is-opacity", false, "weight color by alpha, and bleed it (default true for color, ui and hdr)"),
		"premultiply":      flags.Bool("premultiply", false, "multiply color by alpha"),
		"flip_green":       flags.Bool("flip-green", false, "invert green"),
		"wrap":             flags.String("wrap", "", "repeat, clamp or mirror (default repeat, or clamp for ui)"),
		"exif_rotation":    flags.String("exif-rotation", "apply", "apply, ignore or warn"),
	}
	verb.RunE = func(_ *cobra.Command, args []string) error {
		write := map[string]func(*cook.Job, *os.File) error{
			".ktx2": cookToKTX2,
			".png":  cookAndExport(textureexport.PNG),
			".hdr":  cookAndExport(textureexport.Radiance),
		}[strings.ToLower(filepath.Ext(*output))]
		if write == nil {
			return wrongCall{diag.Errorf("", "cook texture needs an output that ends in .ktx2, .png or .hdr").WithFix("give it as -o OUT.ktx2")}
		}
		platform := cook.Platform{TextureFamily: "bc"}
		if len(a.platforms) > 0 {
			var err error
			if platform, err = graph.StockPlatform(rules.Files, strings.Join(a.platforms, ",")); err != nil {
				return wrongCall{err}
			}
		}
		for name := range attributes {
			if !flags.Changed(strings.ReplaceAll(name, "_", "-")) {
				delete(attributes, name)
			}
		}
		if cutoff, ok := attributes["alpha_cutoff"].(*float64); ok && (math.IsNaN(*cutoff) || math.IsInf(*cutoff, 0)) {
			return wrongCall{diag.Errorf("", "--alpha-cutoff is %v", *cutoff).WithFix("give a number from 0 to 1")}
		}
		platform.Endian = "little" // as in every format that is written here
		return a.cookFile(texture.Cooker, attributes, platform, args[0], *output, write)
	}
	return verb
}

// cookFile makes a job of one input for a cooker, and has write run it in this process.
func (a *app) cookFile(cooker *cook.Cooker, attributes map[string]any, platform cook.Platform, input, output string, write func(*cook.Job, *os.File) error) error {
	job := &cook.Job{Threads: a.jobs}
	if job.Threads <= 0 {
		job.Threads = runtime.GOMAXPROCS(0)
	}
	options, err := json.Marshal(attributes)
	if err == nil {
		job.Options, err = cooker.Prepare(options, platform)
	}
	if err != nil {
		return wrongCall{err}
	}
	file, err := os.Open(input)
	var source *io.SectionReader
	if err == nil {
		defer file.Close()
		source, err = sectionOf(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Errorf(input, "cannot be read: %v", failure.Err)
	}
	inputInfo, _ := file.Stat()
	if outputInfo, err := os.Stat(output); err == nil && os.SameFile(inputInfo, outputInfo) {
		return wrongCall{diag.Errorf(output, "the output would replace the source").WithFix("give -o another name")}
	}
	job.Inputs = []*io.SectionReader{source}
	warnings := []*diag.Message{}
	job.Warn = func(p cook.Problem) {
		warnings = append(warnings, &diag.Message{File: input, Text: p.Error(), Fix: p.Fix})
		fmt.Fprintln(os.Stderr, "warning:", warnings[len(warnings)-1])
	}

	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return diag.Errorf(output, "cannot be written: %v", err)
	}
	// A cook's heap is a few large buffers with no pointers in them, so
	// collecting early costs little and saves much.
	debug.SetGCPercent(25)
	var size int64
	err = atomicfile.Write(output, 0o666, func(f *os.File) error {
		if err := write(job, f); err != nil {
			return err
		}
		size, err = f.Seek(0, io.SeekEnd)
		return err
	})
	if p, ok := errors.AsType[*cook.Problem](err); ok {
		return &diag.Message{File: input, Text: p.Error(), Fix: p.Fix}
	}
	if err != nil || !a.json {
		return err
	}
	return printJSON(map[string]any{"ok": true, "path": output, "size": size, "warnings": warnings})
}

// sectionOf leaves an ordinary file on the disk, where it takes none of the cook's
// memory, and reads a pipe whole.
func sectionOf(file *os.File) (*io.SectionReader, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(file, 0, info.Size()), nil
	}
	data, err := io.ReadAll(file)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func cookToKTX2(job *cook.Job, f *os.File) error {
	job.Outputs = []io.WriterAt{ktx2.File{File: f}}
	return texture.Cooker.Cook(job)
}

// cookAndExport returns a function that writes what export makes of a texture's level 0.
func cookAndExport(export func(asset []byte, mip int) ([]byte, error)) func(*cook.Job, *os.File) error {
	return func(job *cook.Job, f *os.File) error {
		// The asset waits in the unfinished output while the cook's memory goes.
		job.Outputs = []io.WriterAt{f}
		if err := texture.Cooker.Cook(job); err != nil {
			return err
		}
		debug.FreeOSMemory()
		asset, err := os.ReadFile(f.Name())
		if err != nil {
			return err
		}
		file, err := export(asset, 0)
		if err != nil {
			return err
		}
		if _, err = f.WriteAt(file, 0); err != nil {
			return err
		}
		return f.Truncate(int64(len(file)))
	}
}
