package main

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"

	"github.com/abuild/abuild/internal/units"
)

// cost is what one run took. memory is the largest resident size of the process or
// of any one child of it.
type cost struct {
	seconds, memory float64
	output          []byte
}

func run(cmd *exec.Cmd) cost {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	forgetPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%v in %s: %v\n%s\n%s", cmd.Args, cmd.Dir, err, tail(stdout.Bytes()), tail(stderr.Bytes()))
	}
	return cost{time.Since(start).Seconds(), peakMemory(cmd.ProcessState), stdout.Bytes()}
}

func tail(text []byte) []byte { return text[max(0, len(text)-2000):] }

// medians runs the trials in turn, several times over, and returns the median of each.
func medians(runs int, trials ...func() cost) []cost {
	seconds, memory := make([][]float64, len(trials)), make([][]float64, len(trials))
	for range runs {
		for i, trial := range trials {
			c := trial()
			seconds[i], memory[i] = append(seconds[i], c.seconds), append(memory[i], c.memory)
		}
	}
	all := make([]cost, len(trials))
	for i := range all {
		all[i] = cost{seconds: median(seconds[i]), memory: median(memory[i])}
	}
	return all
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func seconds(s float64) string {
	if s < 10 {
		return fmt.Sprintf("%.3g s", s)
	}
	return fmt.Sprintf("%.1f s", s)
}

func size(bytes float64) string { return units.Size(int64(bytes)) }

// row prints one comparison.
func row(work string, show func(float64) string, ours float64, peer string, theirs, goal float64) {
	verdict := "met"
	if ours > goal*theirs {
		verdict = "**missed**"
	}
	fmt.Printf("| %s | %s | %s %s | %.2f | ≤ %g | %s |\n", work, show(ours), peer, show(theirs), ours/theirs, goal, verdict)
}
