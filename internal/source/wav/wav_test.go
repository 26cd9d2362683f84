package wav

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/source/sound"
	"github.com/abuild/abuild/internal/testenv"
)

func decode(data []byte) (*File, []int16, error) {
	f, err := Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		return nil, nil, err
	}
	samples := make([]int16, f.Frames*int64(f.Channels))
	_, err = f.ReadPCM16(samples, 0)
	return f, samples, err
}

func pack(values ...any) string {
	var b []byte
	for _, v := range values {
		b, _ = binary.Append(b, binary.LittleEndian, v)
	}
	return string(b)
}

func chunkOf(id, body string) string { return id + pack(uint32(len(body))) + body }

func riff(chunks ...string) string { return chunkOf("RIFF", "WAVE"+strings.Join(chunks, "")) }

func formatChunk(tag, channels, frame, bits uint16) string {
	return chunkOf("fmt ", pack(tag, channels, uint32(8000), 8000*uint32(frame), frame, bits))
}

// slotsChunk describes one channel of 16 bits in 32.
var slotsChunk = chunkOf("fmt ", pack([]uint16{0xfffe, 1}, []uint32{8000, 32000}, []uint16{4, 32, 22, 16}, []uint32{4, 1, 0x100000})+plainGUID)

func loopChunk(mode, first, last uint32) string {
	return chunkOf("smpl", pack([9]uint32{7: 1}, [6]uint32{1: mode, 2: first, 3: last}))
}

// matchJudge wants sox's samples exactly. Where sox cannot read the file, it
// wants ffmpeg's, which truncates where sox rounds.
func matchJudge(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	f, got, err := decode(data)
	if err != nil {
		t.Errorf("%s: %v", path, err)
		return
	}
	// Sox refuses this one, and ffmpeg takes it for floats and gives silence.
	if strings.Contains(filepath.Base(path), "24bit-4byte") {
		if want := []int16{0, 90, 32767, -32659}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
		return
	}
	// Neither judge reads the corpus's big-endian file, but it has a twin.
	path = strings.Replace(path, "Hz-be-1ch", "Hz-le-1ch", 1)
	if len(f.Warnings) > 0 {
		t.Logf("%s: %v", path, f.Warnings)
	}
	slack := 0
	raw, err := exec.Command(testenv.Program(t, "sox"), "-D", path, "-t", "s16", "-L", "-").Output()
	if err != nil || len(raw) == 0 {
		slack = 1
		raw, err = exec.Command(testenv.Program(t, "ffmpeg"), "-i", path, "-f", "s16le", "-").Output()
	}
	if err != nil || len(raw) != 2*len(got) {
		t.Errorf("%s: the judge has %d samples for our %d (%v)", path, len(raw)/2, len(got), err)
		return
	}
	for i, s := range got {
		want := int(int16(binary.LittleEndian.Uint16(raw[2*i:])))
		if d := int(s) - want; d > slack || d < -slack {
			t.Errorf("%s: sample %d is %d, want %d", path, i, s, want)
			return
		}
	}
}

func TestCorpusMatchesSox(t *testing.T) {
	count := 0
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".wav" {
			matchJudge(t, path)
			count++
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("read %d sounds: %v", count, err)
	}
}

func TestEveryEncodingMatchesSox(t *testing.T) {
	sox := testenv.Program(t, "sox")
	for _, kind := range []string{
		"-b 8", "-b 16", "-b 24", "-b 32", "-e float -b 32", "-e float -b 64", "-e a-law", "-e mu-law", "-e ms-adpcm", "-e ima-adpcm",
	} {
		for _, layout := range []string{"-c 1 -L", "-c 3 -L", "-c 2 -B"} {
			path := filepath.Join(t.TempDir(), strings.ReplaceAll(kind+layout, " ", "")+".wav")
			args := append(strings.Fields("-R -r 8000 -n "+kind+" "+layout), path, "synth", "2001s", "whitenoise", "sine", "300")
			if out, err := exec.Command(sox, args...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			matchJudge(t, path)
		}
	}
}

func TestOddFiles(t *testing.T) {
	mono, three := formatChunk(1, 1, 2, 16), pack([]int16{1, -2, 3})
	data := chunkOf("data", three)
	for name, c := range map[string]struct {
		file             string
		loops            []sound.Loop
		warning, failure string
	}{
		"format last":        {file: riff(data, mono)},
		"no pad byte":        {file: riff(mono, chunkOf("note", "abc"), data)},
		"a space as the pad": {file: riff(mono, chunkOf("note", "abc"), " ", data)},
		"pad counted in":     {file: riff(mono, chunkOf("data", three+"\x00")), warning: "longer than its last whole frame"},
		"a tag appended":     {file: riff(mono, data) + "TAG" + strings.Repeat("x", 125)},
		"written to a pipe":  {file: riff(mono, "data"+pack(uint32(0x7ffff000))+three)},
		"never finished":     {file: riff(mono, chunkOf("data", "")) + three, warning: "unfinished"},
		"length too small":   {file: riff(mono, data, strings.Repeat("\x01", 40)), warning: "last 40 bytes"},
		"top of a slot":      {file: riff(slotsChunk, chunkOf("data", pack([]int16{0, 1, 0, -2, 0, 3})))},
		"RF64": {file: "RF64\xff\xff\xff\xffWAVE" + chunkOf("ds64", pack([]uint64{0, 6, 3}, uint32(0))) +
			mono + "data\xff\xff\xff\xff" + three + chunkOf("note", "ab")},

		"loop first":         {file: riff(loopChunk(1, 1, 1), mono, data), loops: []sound.Loop{{Start: 1, End: 2, Mode: 1}}},
		"loop one past":      {file: riff(mono, data, loopChunk(0, 0, 3)), loops: []sound.Loop{{Start: 0, End: 3}}},
		"loop outside":       {file: riff(mono, data, loopChunk(0, 0, 4)), warning: "does not lie within"},
		"loop backwards":     {file: riff(mono, data, loopChunk(0, 2, 1)), warning: "does not lie within"},
		"loop of a new type": {file: riff(mono, data, loopChunk(40, 0, 1)), loops: []sound.Loop{{Start: 0, End: 2}}, warning: "unknown type"},

		"two data chunks":  {file: riff(mono, data, data), failure: `two "data"`},
		"no format":        {file: riff(data), failure: "lacks"},
		"no channels":      {file: riff(formatChunk(1, 0, 2, 16), data), failure: "0 channels"},
		"wider slots":      {file: riff(formatChunk(1, 1, 4, 24), data), failure: "frames of 4 bytes"},
		"bottom of a slot": {file: riff(slotsChunk, chunkOf("data", pack([]int32{1, -2, 3}))), warning: "wrong end"},
		"half floats":      {file: riff(formatChunk(3, 1, 2, 16), data), failure: "16 bits"},
		"MP3 inside":       {file: riff(formatChunk(0x55, 1, 1, 0), data), failure: "compressed as MP3"},
		"Ogg":              {file: "OggS\x00\x02", failure: "is not a WAV"},
	} {
		f, samples, err := decode([]byte(c.file))
		if c.failure != "" || err != nil {
			if err == nil || c.failure == "" || !strings.Contains(err.Error(), c.failure) {
				t.Errorf("%s: got %v, want the failure %q", name, err, c.failure)
			}
			continue
		}
		if !slices.Equal(samples, []int16{1, -2, 3}) || !slices.Equal(f.Loops, c.loops) {
			t.Errorf("%s: samples %v, loops %v", name, samples, f.Loops)
		}
		if warned := len(f.Warnings) > 0; warned != (c.warning != "") || warned && !strings.Contains(f.Warnings[0].Text, c.warning) {
			t.Errorf("%s: warnings %v, want %q", name, f.Warnings, c.warning)
		}
	}
}

func TestFloatsAreClippedAndCounted(t *testing.T) {
	floats := []float32{1, -1, 0.5, 1.5, float32(math.Inf(-1)), float32(math.NaN())}
	f, samples, err := decode([]byte(riff(formatChunk(3, 1, 4, 32), chunkOf("data", pack(floats)))))
	if err != nil {
		t.Fatal(err)
	}
	clipped, _ := f.ReadPCM16(samples, 0)
	if clipped != 3 || !slices.Equal(samples, []int16{32767, -32768, 16384, 32767, -32768, 0}) {
		t.Errorf("got %v with %d clipped", samples, clipped)
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	data := []byte(riff(formatChunk(1, 1, 2, 16), chunkOf("data", pack([]int16{1, 2, 3})), loopChunk(0, 0, 1)))
	for n := 4; n < len(data); n++ {
		f, samples, err := decode(data[:n])
		if len(samples) == 3 && len(f.Warnings) > 0 {
			err = &f.Warnings[0]
		}
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut to %d bytes: %v", n, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	paths, _ := filepath.Glob(testenv.Repo("testdata", "sounds", "*.wav"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("RF64\xff\xff\xff\xffWAVE" + chunkOf("ds64", pack([]uint64{0, 4, 1})) + formatChunk(3, 1, 4, 32) + "data\xff\xff\xff\xff1234"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, samples, err := decode(data)
		if err != nil {
			if _, ok := errors.AsType[*cook.Problem](err); !ok {
				t.Fatalf("not a problem with the input: %v", err)
			}
			return
		}
		if len(samples) > 2*len(data) {
			t.Fatalf("%d samples from %d bytes", len(samples), len(data))
		}
		for _, l := range file.Loops {
			if l.Start >= l.End || l.End > file.Frames {
				t.Fatalf("loop %v in %d frames", l, file.Frames)
			}
		}
	})
}
