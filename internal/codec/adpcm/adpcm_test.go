package adpcm

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// sound is a resonance, ever louder until it clips, that noise drives after a silence.
func sound(frames, channels int) []int16 {
	random, samples := rand.New(rand.NewPCG(1, 2)), make([]int16, frames*channels)
	for i := 100 * channels; i < len(samples); i++ {
		kick := (random.Int64N(9001) - 4500) * int64(i) / int64(len(samples))
		samples[i] = int16(clamp16((int64(samples[i-channels])*480-int64(samples[i-2*channels])*235)/256 + kick))
	}
	return samples
}

func encode(samples []int16, channels, blockBytes int) []byte {
	blockSamples := IMAFrames(blockBytes, channels) * channels
	blocks := make([]byte, (len(samples)+blockSamples-1)/blockSamples*blockBytes)
	EncodeIMA(blocks, samples, channels, blockBytes)
	return blocks
}

func decode(blocks []byte, channels, blockBytes int, microsoft bool) (samples []int16) {
	for block := range slices.Chunk(blocks, blockBytes) {
		var dst []int16
		if microsoft {
			dst = make([]int16, MSFrames(len(block), channels)*channels)
			must(0, DecodeMS(dst, block, channels, nil))
		} else {
			dst = make([]int16, IMAFrames(len(block), channels)*channels)
			must(0, DecodeIMA(dst, block, channels))
		}
		samples = append(samples, dst...)
	}
	return samples
}

func snr(source, decoded []int16) float64 {
	var signal, noise float64
	for i, v := range source {
		miss := float64(v) - float64(decoded[i])
		signal, noise = signal+float64(v)*float64(v), noise+miss*miss
	}
	return 10 * math.Log10(signal/noise)
}

// peerWAV is a file that a peer has encoded. blocks is a part of file.
type peerWAV struct {
	file, blocks []byte
	blockBytes   int
}

func encodedBy(t *testing.T, peer, encoding string, samples []int16, channels int) peerWAV {
	path, count := filepath.Join(t.TempDir(), "peer.wav"), strconv.Itoa(channels)
	args := []string{"-D", "-r", "44100", "-c", count, "-t", "s16", "-L", "-", "-e", encoding, path}
	if peer == "ffmpeg" {
		args = []string{"-f", "s16le", "-ac", count, "-i", "-", "-c:a", encoding, path}
	}
	cmd := exec.Command(testenv.Program(t, peer), args...)
	cmd.Stdin = bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, samples)))
	must(cmd.Output())
	file := must(os.ReadFile(path))
	return peerWAV{file, file[bytes.Index(file, []byte("data"))+8:], int(int16At(file, 32))}
}

func (w peerWAV) decodedBy(t *testing.T, peer string) []int16 {
	args := []string{"-t", "wav", "-", "-t", "s16", "-L", "-"}
	if peer == "ffmpeg" {
		args = []string{"-i", "-", "-f", "s16le", "-"}
	}
	cmd := exec.Command(testenv.Program(t, peer), args...)
	cmd.Stdin = bytes.NewReader(w.file)
	raw := must(cmd.Output())
	samples := make([]int16, len(raw)/2)
	must(binary.Decode(raw, binary.LittleEndian, samples))
	return samples
}

func TestDecodersGiveSoxsSamples(t *testing.T) {
	for _, c := range []struct {
		peer, encoding string
		microsoft      bool
	}{{"sox", "ima-adpcm", false}, {"sox", "ms-adpcm", true}, {"ffmpeg", "adpcm_ima_wav", false}, {"ffmpeg", "adpcm_ms", true}} {
		for channels := 1; channels <= 2; channels++ {
			w := encodedBy(t, c.peer, c.encoding, sound(20000, channels), channels)
			if !slices.Equal(decode(w.blocks, channels, w.blockBytes, c.microsoft), w.decodedBy(t, "sox")) {
				t.Errorf("%v, %d channel(s): the samples differ", c, channels)
			}
		}
	}
}

func TestPeersDecodeOurBlocksWhichBeatTheirs(t *testing.T) {
	for channels := 1; channels <= 2; channels++ {
		source := sound(20000, channels)
		for peer, encoding := range map[string]string{"sox": "ima-adpcm", "ffmpeg": "adpcm_ima_wav"} {
			w := encodedBy(t, peer, encoding, source, channels)
			theirs := snr(source, w.decodedBy(t, peer))
			copy(w.blocks, encode(source, channels, w.blockBytes))
			decoded := w.decodedBy(t, peer)
			if ours := snr(source, decoded); ours < theirs+1 {
				t.Errorf("%d channel(s): %.2f dB, and %s has %.2f", channels, ours, peer, theirs)
			}
			if peer == "sox" && !slices.Equal(decoded, decode(w.blocks, channels, w.blockBytes, false)) {
				t.Errorf("%d channel(s): sox decodes other samples", channels)
			}
		}
	}
}

func TestBytesDependOnNoCPUOrOtherBlock(t *testing.T) {
	defer func(was bool) { codec.Vector = was }(codec.Vector)
	const channels, blockBytes = 3, 3 * 256
	source := sound(6000, channels)
	for _, codec.Vector = range []bool{codec.Vector, false} {
		for _, blocks := range []int{1, 5, 100} {
			sum := crc32.NewIEEE()
			for piece := range slices.Chunk(source, blocks*channels*IMAFrames(blockBytes, channels)) {
				sum.Write(encode(piece, channels, blockBytes))
			}
			if got, want := sum.Sum32(), uint32(0x1cc1d574); got != want {
				t.Errorf("assembly %v, %d blocks at a time: the sum is %#x, want %#x", codec.Vector, blocks, got, want)
			}
		}
	}
}

func TestAConstantIsExact(t *testing.T) {
	for _, level := range []int16{0, -3, math.MinInt16, math.MaxInt16} {
		for _, blockBytes := range []int{4, 8, 256} {
			got := decode(encode(slices.Repeat([]int16{level}, 600), 1, blockBytes), 1, blockBytes, false)
			if len(got) < 600 || slices.Min(got) != level || slices.Max(got) != level {
				t.Errorf("%d in blocks of %d bytes: %v", level, blockBytes, got)
			}
		}
	}
}

func TestDamagedHeadersAreRefused(t *testing.T) {
	dst := make([]int16, 2)
	if DecodeIMA(dst, []byte{0, 0, 89, 0}, 1) == nil || DecodeMS(dst, []byte{7, 0, 0, 0, 0, 0, 0}, 1, nil) == nil {
		t.Error("no error")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(sound(200, 2), 2, 64), uint8(1))
	f.Fuzz(func(_ *testing.T, block []byte, more uint8) {
		channels := int(more) + 1
		_ = DecodeIMA(make([]int16, IMAFrames(len(block), channels)*channels), block, channels)
		_ = DecodeMS(make([]int16, MSFrames(len(block), channels)*channels), block, channels, nil)
	})
}

func BenchmarkEncodeIMA(b *testing.B) {
	source := sound(1<<18, 2)
	b.SetBytes(int64(2 * len(source)))
	for b.Loop() {
		encode(source, 2, 1024)
	}
}
