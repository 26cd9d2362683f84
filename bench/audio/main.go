// Audio measures sound cooks through the real command, against sox and ffmpeg: the
// time to resample, what resampling lets through, and the noise of ADPCM.
//
//	ABUILD_CORPUS=corpus go run ./bench/audio
//
// It needs sox, ffmpeg, and Python with NumPy and SciPy. Run it on an idle machine.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/abuild/abuild/bench/internal/harness"
)

var (
	runs    = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	seconds = flag.Int("seconds", 120, "the length of the sounds that are timed")
	python  = flag.String("python", "python3", "the `program` that has NumPy and SciPy")
	abuild  = harness.AbuildFlag()
)

//go:embed measure.py
var script string

// bench is a scratch folder, and the running script that judges the files in it.
type bench struct {
	dir      string
	requests io.Writer
	answers  io.Reader
}

func main() {
	flag.Parse()
	dir, done := harness.Folder("")
	defer done()
	abuild.Prepare(dir)

	judge := exec.Command(*python, "-c", script)
	judge.Dir, judge.Stderr = dir, os.Stderr
	b := bench{dir, harness.Must(judge.StdinPipe()), harness.Must(judge.StdoutPipe())}
	harness.Check(judge.Start())
	b.speed()
	b.aliasing()
	b.adpcm()
}

// judge returns the script's answer to a request.
func (b bench) judge(request string) (figure float64) {
	harness.Must(fmt.Fprintln(b.requests, request))
	harness.Must(fmt.Fscanln(b.answers, &figure))
	return figure
}

// run runs a program with words that are formatted and split at spaces, after any others.
func (b bench) run(command []string, format string, args ...any) harness.Cost {
	return harness.Run(harness.Command(b.dir, command[0], append(command[1:], strings.Fields(fmt.Sprintf(format, args...))...)...))
}

// sox runs it with no dither, as abuild has none, and with the same noise every time.
func (b bench) sox(format string, args ...any) harness.Cost {
	return b.run([]string{"sox", "-D", "-R"}, format, args...)
}

func (b bench) ffmpeg(words string) {
	b.run([]string{"ffmpeg", "-y"}, "%s", words)
}

func (b bench) cook(format string, args ...any) harness.Cost {
	return b.run([]string{abuild.Path, "cook", "audio"}, format, args...)
}
