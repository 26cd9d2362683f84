package audio

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	export "github.com/abuild/abuild/internal/export/audio"
	"github.com/abuild/abuild/internal/source/wav"
	"github.com/abuild/abuild/internal/testenv"
)

// pipe runs a command in which IN and OUT stand for files, and returns the second.
func pipe(t testing.TB, command string, input []byte) []byte {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "IN"), input, 0o600); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(command)
	cmd := exec.Command(testenv.Program(t, words[0]), words[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return must(os.ReadFile(filepath.Join(dir, "OUT")))
}

// music returns a WAV with clicks and tones, so that encoders vary their blocks.
func music(t testing.TB, rate, channels, bits, frames int) []byte {
	return pipe(t, fmt.Sprintf("sox -R -r %d -c %d -n -b %d -t wav OUT synth %ds sine 200-900 pinknoise synth square amod 3 vol 0.5", rate, channels, bits, frames), nil)
}

func soxSamples(t testing.TB, file []byte) []byte {
	return pipe(t, "sox -D -t wav IN -t s16 -L OUT", file)
}

func cookAndRead(t *testing.T, source []byte, options string) *cooked.Audio {
	t.Helper()
	return must(cooked.ReadAudio(cookSound(t, source, options, "big", 2)))
}

func wantRefusal(t *testing.T, source []byte, want string) {
	t.Helper()
	_, _, err := Cooker.Run([]byte(`{}`), cook.Platform{Endian: "little"}, 1, 1, source)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

var (
	id3v2 = append([]byte("ID3\x03\x00\x00\x00\x00\x01\x00"), bytes.Repeat([]byte{0xff, 0xfb}, 64)...)
	id3v1 = append([]byte("TAG"), make([]byte, 125)...)
	ape   = []byte("\xff\xfb\x90\x00APETAGEX\xd0\x07\x00\x00\x24\x00\x00\x00" + strings.Repeat("\x00", 16))
)

// The WAV files are judged where they are read.
func TestCorpusMatchesItsDecoders(t *testing.T) {
	seen := map[string]bool{}
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, _ fs.DirEntry, err error) error {
		kind := strings.TrimPrefix(filepath.Ext(path), ".")
		if kind != "flac" && kind != "ogg" && kind != "mp3" {
			return err
		}
		seen[kind] = true
		source := must(os.ReadFile(path))
		outputs, _, err := Cooker.Run([]byte(`{}`), cook.Platform{Endian: "little"}, 2, 1, source)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		a := must(cooked.ReadAudio(outputs[0]))
		judge := "sox -D -t " + kind + " IN -t s16 -L OUT"
		if kind == "mp3" {
			judge = "ffmpeg -f mp3 -i IN -f s16le OUT"
		}
		want := pipe(t, judge, source)
		if frames := uint64(len(want)) / 2 / uint64(a.Channels); a.Frames != frames {
			t.Errorf("%s has %d frames, want %d", path, a.Frames, frames)
		}
		if kind == "flac" && !bytes.Equal(wav.Bytes(a.Samples.Items), want) || kind != "flac" && !bytes.Equal(a.Encoded.Items, source) {
			t.Errorf("%s has changed", path)
		}
		return nil
	})
	if err != nil || len(seen) != 3 {
		t.Fatal(err, seen)
	}
}

func TestFLACOfEveryDepth(t *testing.T) {
	for _, c := range [][3]int{{8000, 1, 8}, {24000, 2, 16}, {11111, 6, 24}, {44100, 2, 32}} {
		source := music(t, c[0], c[1], c[2], 30001)
		for _, level := range []string{"-0", "-8"} {
			file := pipe(t, "flac --channel-map=none --lax "+level+" -T LOOPSTART=10 -T looplength=500 IN -o OUT", source)
			unknown := slices.Concat(file[:22], make([]byte, 4), file[26:])
			for name, file := range map[string][]byte{"plain": file, "tagged": slices.Concat(id3v2, file, id3v1), "of unknown length": append(unknown, id3v1...)} {
				a := cookAndRead(t, file, `{}`)
				if !bytes.Equal(wav.Bytes(a.Samples.Items), soxSamples(t, source)) || !slices.Equal(a.Loops, []cooked.AudioLoop{{Start: 10, End: 510}}) {
					t.Errorf("%v %s, %s: the samples differ, or the loops %v", c, level, name, a.Loops)
				}
			}
			const work = `{"sample_rate": 16000, "normalize": -30, "loop": [7, 20000]}`
			if !slices.Equal(cookAndRead(t, file, work).Samples.Items, cookAndRead(t, source, work).Samples.Items) && c[2] < 32 {
				t.Errorf("%v: the FLAC and the WAV resample differently", c)
			}
			wantRefusal(t, file[:len(file)-9], "is cut short")
			wantRefusal(t, unknown[:len(file)-9], "is cut short")
			file[len(file)-1]++
			wantRefusal(t, file, "is a damaged FLAC")
		}
	}
}

// Sox reads Vorbis with the reference library, which trims as the format says.
func TestVorbisLengthsAndSeekPoints(t *testing.T) {
	for _, c := range [][3]int{{44100, 2, 150001}, {8000, 1, 70003}, {44100, 1, 9000}, {48000, 1, 8}} {
		file := pipe(t, "oggenc -c LOOPSTART=2 -c LOOPLENGTH=4 IN -o OUT", music(t, c[0], c[1], 16, c[2]))
		a := cookAndRead(t, file, fmt.Sprintf(`{"platform_format": "adpcm", "sample_rate": %d}`, c[0]))
		if a.Frames != uint64(c[2]) || !bytes.Equal(a.Encoded.Items, file) || !slices.Equal(a.Loops, []cooked.AudioLoop{{Start: 2, End: 6}}) {
			t.Fatalf("%v: %d frames, with the loops %v", c, a.Frames, a.Loops)
		}
		got, want := cookAndRead(t, must(export.WAV(cookSound(t, file, `{}`, "little", 1))), `{}`), cookAndRead(t, pipe(t, "sox -D -t ogg IN -t wav OUT", file), `{}`)
		if !slices.EqualFunc(got.Samples.Items, want.Samples.Items, func(a, b int16) bool { return max(a-b, b-a) <= 1 }) {
			t.Errorf("%v: the export is not what sox decodes", c)
		}
		checkSeekPoints(t, a, "ogg", file[:a.SeekPoints[0].Offset])
		wantRefusal(t, file[:len(file)-1], "is cut short")
		wantRefusal(t, slices.Concat(file, file), "several Ogg sounds")
		file[len(file)-1]++
		wantRefusal(t, file, "fails its checksum")
	}
	wantRefusal(t, pipe(t, "ffmpeg -i IN -f opus OUT", music(t, 48000, 1, 16, 999)), "holds Opus")
	wantRefusal(t, pipe(t, "sox -t wav IN -t aiff OUT", music(t, 48000, 1, 16, 999)), "AIFF")
}

func TestMP3LengthsAndSeekPoints(t *testing.T) {
	for _, c := range []struct {
		rate, channels int
		flags          string
	}{{44100, 2, "-q:a 4"}, {22050, 1, "-b:a 16k"}, {8000, 2, ""}, {48000, 1, "-write_xing 0"}} {
		frames := 3*c.rate + 77
		file := pipe(t, "ffmpeg -i IN "+c.flags+" -f mp3 OUT", music(t, c.rate, c.channels, 16, frames))
		if c.flags == "-write_xing 0" {
			frames = len(pipe(t, "ffmpeg -i IN -f s16le OUT", file)) / 2
		} else {
			wantRefusal(t, file[:len(file)/2], "is cut short")
		}
		for _, file := range [][]byte{slices.Concat(id3v2, file, ape, id3v1), file} {
			if a := cookAndRead(t, file, `{}`); a.Frames != uint64(frames) || a.Format != cooked.AudioFormatMp3 || !bytes.Equal(a.Encoded.Items, file) {
				t.Errorf("%v: %d frames of %s, want %d", c, a.Frames, a.Format, frames)
			}
		}
		checkSeekPoints(t, cookAndRead(t, file, `{}`), "mp3", nil)
	}
}

// checkSeekPoints has ffmpeg decode from each point, and from the file's start.
func checkSeekPoints(t *testing.T, a *cooked.Audio, kind string, headers []byte) {
	t.Helper()
	if len(a.SeekPoints) < int(a.Frames/uint64(a.SampleRate)/2) {
		t.Errorf("%d frames have %d seek points", a.Frames, len(a.SeekPoints))
	}
	decode, size := "ffmpeg -f "+kind+" -i IN -f s16le OUT", 2*int(a.Channels)
	whole := pipe(t, decode, a.Encoded.Items)
	for _, p := range a.SeekPoints[1:] {
		from := int(p.Frame) + int(a.PrerollFrames) - int(a.SkipFrames)
		if from+500 > int(a.Frames) {
			continue
		}
		got := pipe(t, decode, slices.Concat(headers, a.Encoded.Items[p.Offset:]))
		if !bytes.HasPrefix(got[int(a.PrerollFrames)*size:], whole[from*size:][:500*size]) {
			t.Errorf("%s at %d Hz: decoding from byte %d does not give frame %d", kind, a.SampleRate, p.Offset, p.Frame)
		}
	}
}

func TestALongSoundIsStreamedFromItsStart(t *testing.T) {
	source := music(t, 8000, 2, 16, 300000)
	for _, format := range []string{"pcm16", "adpcm"} {
		asset := cookSound(t, source, `{"format": "`+format+`"}`, "little", 2)
		a := must(cooked.ReadAudio(asset))
		data := slices.Concat(wav.Bytes(a.Samples.Items), a.Encoded.Items)
		if at := bytes.Index(asset, data); len(a.SeekPoints) < 30 || at < 16*len(a.SeekPoints) || len(asset)-at-len(data) >= 16 {
			t.Fatalf("%s: %d seek points, and the data is at byte %d", format, len(a.SeekPoints), at)
		}
		whole := soxSamples(t, must(export.WAV(asset)))
		for _, p := range a.SeekPoints {
			// A block of ADPCM, too, starts with a whole sample.
			if !bytes.Equal(data[p.Offset:][:2], whole[4*p.Frame:][:2]) {
				t.Errorf("%s: byte %d is not frame %d", format, p.Offset, p.Frame)
			}
		}
	}
}

func TestADPCMIsNotEncodedTwice(t *testing.T) {
	file := pipe(t, "sox -t wav IN -e ima-adpcm -t wav OUT", music(t, 8000, 2, 16, 5000))
	asset := cookSound(t, file, `{"format": "adpcm", "channels": 2}`, "big", 1)
	if !bytes.HasSuffix(file, must(cooked.ReadAudio(asset)).Encoded.Items) || !bytes.Equal(soxSamples(t, must(export.WAV(asset))), soxSamples(t, file)) {
		t.Error("the blocks or their samples changed")
	}
}

func TestExportKeepsTheSpeakers(t *testing.T) {
	file := must(export.WAV(cookSound(t, music(t, 8000, 2, 16, 500), `{"channels": 6}`, "big", 1)))
	if got := pipe(t, "ffprobe -show_entries stream=channel_layout -of csv IN -o OUT", file); !bytes.Contains(got, []byte("5.1")) {
		t.Errorf("ffprobe finds %s", got)
	}
}

// FuzzSources covers the readers of every kind of sound.
func FuzzSources(f *testing.F) {
	for _, bits := range []int{16, 32} {
		f.Add(pipe(f, "flac --no-padding -b 64 --lax -T LOOPSTART=1 IN -o OUT", music(f, 8000, 2, bits, 200)))
	}
	for _, command := range []string{"oggenc IN -o OUT", "ffmpeg -i IN -f mp3 OUT", "sox -t wav IN -e ima-adpcm -t wav OUT", "sox -t wav IN -e ms-adpcm -t wav OUT"} {
		f.Add(pipe(f, command, music(f, 8000, 1, 16, 900)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		outputs, _, err := Cooker.Run([]byte(`{"platform_format": "adpcm"}`), cook.Platform{Endian: "little"}, 1, 1, data)
		if _, ok := errors.AsType[*cook.Problem](err); ok {
			return
		} else if err != nil {
			t.Fatalf("not a problem with the input: %v", err)
		}
		a := must(cooked.ReadAudio(outputs[0]))
		for i, p := range a.SeekPoints {
			if p.Offset >= uint64(len(a.Encoded.Items)) || p.Frame > a.Frames+uint64(a.SkipFrames) || i > 0 && p.Frame <= a.SeekPoints[i-1].Frame {
				t.Fatalf("seek point %d is %v", i, p)
			}
		}
	})
}
