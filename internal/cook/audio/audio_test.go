package audio

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	export "github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readCase(name string) []byte { return must(os.ReadFile(testenv.Repo("testdata", name))) }

func cookSound(t *testing.T, source []byte, options, endian string, threads int) []byte {
	t.Helper()
	outputs, warnings, err := Cooker.Run([]byte(options), cook.Platform{Endian: endian}, threads, 1, source)
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	return outputs[0]
}

func TestEveryCaseGivesTheEightFrames(t *testing.T) {
	files := must(os.ReadDir(testenv.Repo("testdata", "sounds")))
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		for _, endian := range []string{"little", "big"} {
			s := must(cooked.ReadAudio(cookSound(t, readCase("sounds/"+file.Name()), `{}`, endian, 1)))
			if s.Frames != 8 || s.Channels != 1 || s.SampleRate != 48000 ||
				!slices.Equal(s.Samples.Items, []int16{0, 1000, 2000, 3000, 4000, 5000, 6000, 7000}) {
				t.Errorf("%s, %s: %+v", file.Name(), endian, s)
			}
		}
	}
}

func TestSameBytesOnEveryCPU(t *testing.T) {
	const channels, frames = 6, 9000
	samples, random := make([]float32, channels*frames), rand.New(rand.NewPCG(1, 2))
	for i := range samples {
		samples[i] = float32(random.Int32()-1<<30) / (1 << 32)
	}
	source := []byte("RIFF\xff\xff\xff\xffWAVEfmt ")
	for _, field := range []any{uint32(16), []uint16{3, channels}, []uint32{16000, 16000 * 4 * channels}, []uint16{4 * channels, 32}, []byte("data\xff\xff\xff\xff"), samples} {
		source = must(binary.Append(source, binary.LittleEndian, field))
	}
	for threads := 1; threads <= 3; threads += 2 {
		sum := crc32.NewIEEE()
		for _, options := range []string{`{}`, `{"channels": 2, "sample_rate": 11025, "normalize": -23.4, "loop": [101, 8000]}`, `{"channels": 1, "format": "adpcm"}`} {
			must(sum.Write(cookSound(t, source, options, "little", threads)))
		}
		if got, want := sum.Sum32(), uint32(0xe29ef52e); got != want {
			t.Errorf("%d threads: the sum is %#x, want %#x", threads, got, want)
		}
	}
}

func TestLoops(t *testing.T) {
	for _, c := range []struct {
		file, options string
		want          []cooked.AudioLoop
	}{
		{"loop_2_to_5.wav", `{"loop": null}`, []cooked.AudioLoop{{Start: 2, End: 6}}},
		{"loop_2_to_5.wav", `{"loop": true}`, []cooked.AudioLoop{{Start: 2, End: 6}}},
		{"loop_2_to_5.wav", `{"loop": false}`, nil},
		{"loop_2_to_5.wav", `{"sample_rate": 96000}`, []cooked.AudioLoop{{Start: 4, End: 12}}},
		{"loop_2_to_5.wav", `{"sample_rate": 24000, "format": "adpcm"}`, []cooked.AudioLoop{{Start: 1, End: 3}}},
		{"loop_2_to_5.wav", `{"loop": [1, 8]}`, []cooked.AudioLoop{{Start: 1, End: 8}}},
		{"plain.wav", `{}`, nil},
		{"plain.wav", `{"loop": true}`, []cooked.AudioLoop{{Start: 0, End: 8}}},
	} {
		asset := cookSound(t, readCase("sounds/"+c.file), c.options, "little", 1)
		if got := must(cooked.ReadAudio(asset)).Loops; !slices.Equal(got, c.want) {
			t.Errorf("%s with %s: %v, want %v", c.file, c.options, got, c.want)
		}
	}
}

// These two cases hold nothing that a cook drops.
func TestExportGivesTheSourceBack(t *testing.T) {
	for _, name := range []string{"sounds/plain.wav", "sounds/loop_2_to_5.wav"} {
		source := readCase(name)
		if got := must(export.WAV(cookSound(t, source, `{}`, "big", 1))); !bytes.Equal(got, source) {
			t.Errorf("%s:\ngot  %x\nwant %x", name, got, source)
		}
	}
}

func TestSoxReadsTheExportOfALongSound(t *testing.T) {
	sox, dir := testenv.Program(t, "sox"), t.TempDir()
	in, out := filepath.Join(dir, "in.wav"), filepath.Join(dir, "out.wav")
	must(exec.Command(sox, "-R", "-r", "44100", "-n", "-b", "24", "-c", "3", in, "synth", "9", "pinknoise", "sine", "440", "saw", "90").Output())
	source := must(os.ReadFile(in))
	asset := cookSound(t, source, `{"loop": true}`, "little", 1)
	if !bytes.Equal(asset, cookSound(t, source, `{"loop": true}`, "little", 3)) {
		t.Error("the number of threads changed the bytes")
	}
	if err := os.WriteFile(out, must(export.WAV(asset)), 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(path string) []byte {
		// Sun's format puts the rate and the channels before the samples.
		return must(exec.Command(sox, "-D", path, "-b", "16", "-t", "au", "-").Output())
	}
	if got, want := read(out), read(in); len(got) < 4*pieceSamples || !bytes.Equal(got, want) {
		t.Errorf("sox reads %d bytes from the export and %d from the source, and they differ", len(got), len(want))
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, options, want string }{
		{"images/empty.png", `{}`, "is empty"},
		{"images/lfs_pointer.png", `{}`, "Git LFS pointer"},
		{"images/checker.png", `{}`, "is not a WAV"},
		{"sounds/plain.wav", `{"platform_format": "opus"}`, `no audio format "opus"`},
		{"sounds/plain.wav", `{"sample_rate": 44}`, "sample_rate is 44"},
		{"sounds/plain.wav", `{"channels": 0}`, "channels is 0"},
		{"sounds/plain.wav", `{"normalize": 16}`, "normalize is 16"},
		{"sounds/plain.wav", `{"normalize": [1]}`, "normalize is [1]"},
		{"sounds/plain.wav", `{"loop": [5, 2]}`, "loop is [5,2]"},
		{"sounds/plain.wav", `{"loop": [2, 9]}`, "is 8 frames long"},
	} {
		_, _, err := Cooker.Run([]byte(c.options), cook.Platform{Endian: "little"}, 1, 1, readCase(c.file))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.file, c.options, err, c.want)
		}
	}
}
