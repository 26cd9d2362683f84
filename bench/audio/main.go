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
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	runs    = flag.Int("runs", 3, "how many times to measure each time; the fastest counts")
	seconds = flag.Int("seconds", 120, "the length of the sounds that are timed")
	python  = flag.String("python", "python3", "the `program` that has NumPy and SciPy")
	program = flag.String("abuild", "", "the `program` to measure; by default it is built")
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
	dir := must(os.MkdirTemp("", "audio"))
	defer os.RemoveAll(dir)
	if *program == "" {
		*program = filepath.Join(dir, "abuild")
		must(exec.Command("go", "build", "-o", *program, "github.com/abuild/abuild/cmd/abuild").Output())
	}
	*program = must(filepath.Abs(*program))

	judge := exec.Command(*python, "-c", script)
	judge.Dir, judge.Stderr = dir, os.Stderr
	b := bench{dir, must(judge.StdinPipe()), must(judge.StdoutPipe())}
	must(0, judge.Start())
	b.speed()
	b.aliasing()
	b.adpcm()
}

// judge returns the script's answer to a request.
func (b bench) judge(request string) (figure float64) {
	must(fmt.Fprintln(b.requests, request))
	must(fmt.Fscanln(b.answers, &figure))
	return figure
}

type usage struct{ wall, cpu time.Duration }

// run runs a program with words that are formatted and split at spaces, after any others.
func (b bench) run(command []string, format string, args ...any) usage {
	cmd := exec.Command(command[0], append(command[1:], strings.Fields(fmt.Sprintf(format, args...))...)...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "ABUILD_CACHE_DIR="+filepath.Join(b.dir, "cache"))
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Panicf("%v: %v\n%s", cmd, err, out)
	}
	return usage{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// sox runs it with no dither, as abuild has none, and with the same noise every time.
func (b bench) sox(format string, args ...any) usage {
	return b.run([]string{"sox", "-D", "-R"}, format, args...)
}

func (b bench) ffmpeg(words string) {
	b.run([]string{"ffmpeg", "-y"}, "%s", words)
}

func (b bench) cook(format string, args ...any) usage {
	return b.run([]string{*program, "cook", "audio"}, format, args...)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}
