package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/abuild/abuild/bench/internal/harness"
)

var conversions = [][2]int{{48000, 44100}, {44100, 48000}, {48000, 24000}, {96000, 22050}, {22050, 48000}, {44100, 22051}}

func (b bench) speed() {
	fmt.Printf("| %d s of stereo, Hz | abuild, ms | sox, ms | time ratio | CPU ratio |\n| --- | --- | --- | --- | --- |\n", *seconds)
	for _, c := range conversions {
		b.sox("-r %d -c 2 -n -b 16 in.wav synth %d whitenoise gain -12", c[0], *seconds)
		costs := harness.Fastest(*runs,
			func() harness.Cost { return b.cook("in.wav -o out.wav --sample-rate %d", c[1]) },
			func() harness.Cost { return b.sox("in.wav -r %d out.wav", c[1]) })
		ours, theirs := costs[0], costs[1]
		fmt.Printf("| %d to %d | %d | %d | %.2f | %.2f |\n", c[0], c[1], ours.Wall.Milliseconds(), theirs.Wall.Milliseconds(),
			ours.Over(theirs), ours.CPU.Seconds()/theirs.CPU.Seconds())
	}
}

// aliasing makes its sources of floats, so that all the rounding is the resampler's.
func (b bench) aliasing() {
	fmt.Print("\n| loudest stray line in 16 bits, dB | tones | sox | sweep | sox |\n| --- | --- | --- | --- | --- |\n")
	const level, sweepSeconds = -1, 8
	for _, c := range conversions {
		measure := func(synth, request string) (ours, theirs float64) {
			b.sox("-r %d -n -e float -b 32 in.wav synth %s gain %d", c[0], synth, level)
			b.cook("in.wav -o out.wav --sample-rate %d", c[1])
			ours = b.judge(request) - level
			b.sox("in.wav -b 16 -r %d out.wav", c[1])
			return ours, b.judge(request) - level
		}
		ourTones, theirTones := math.Inf(-1), math.Inf(-1)
		for _, ofNyquist := range []float64{0.091, 0.53, 0.94, 0.99, 1.002, 1.05, 1.7} {
			if hertz := int(ofNyquist * float64(min(c[0], c[1])) / 2); hertz < c[0]/2 {
				ours, theirs := measure(fmt.Sprint("2 sine ", hertz), fmt.Sprint("spur out.wav ", hertz))
				ourTones, theirTones = max(ourTones, ours), max(theirTones, theirs)
			}
		}
		ours, theirs := measure(fmt.Sprintf("%d sine 0:%d", sweepSeconds, c[0]/2), fmt.Sprint("sweep out.wav ", float64(c[0]/2)/sweepSeconds))
		fmt.Printf("| %d to %d | %.1f | %.1f | %.1f | %.1f |\n", c[0], c[1], ourTones, theirTones, ours, theirs)
	}
}

// adpcm has each program decode its own blocks, which cook audio does as it writes a WAV.
// The sources are mono, since sox's encoder can spoil a second channel.
func (b bench) adpcm() {
	if os.Getenv("ABUILD_CORPUS") == "" {
		fmt.Println("\nSet ABUILD_CORPUS to measure ADPCM.")
		return
	}
	fmt.Print("\n| IMA ADPCM, SNR in dB | abuild | sox | ffmpeg |\n| --- | --- | --- | --- |\n")
	for _, name := range []string{
		"ogg/music_monkeys_spinning_monkeys.ogg", "flac/01 - blocksize 4096.flac", "wav/sfx/glass_breaking.wav", "wav/wavefile/16bit-16kHz-2markers-mono.wav",
	} {
		b.run([]string{"sox", "-D", harness.Corpus("audio", name)}, "-b 16 -c 1 in.wav trim 0 20")
		b.cook("in.wav -o out.wav --format adpcm")
		ours := b.judge("snr in.wav out.wav")
		b.sox("in.wav -e ima-adpcm coded.wav")
		b.sox("coded.wav -e signed -b 16 out.wav")
		sox := b.judge("snr in.wav out.wav")
		b.ffmpeg("-i in.wav -c:a adpcm_ima_wav coded.wav")
		b.ffmpeg("-i coded.wav out.wav")
		fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", filepath.Base(name), ours, sox, b.judge("snr in.wav out.wav"))
	}
}
