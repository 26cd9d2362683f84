package harness

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"time"
)

// Cost is what a command took, with the children that it waited for.
type Cost struct {
	Wall, CPU time.Duration
	Peak      float64 // bytes, of the largest one process; 0 except on Linux
	Output    []byte  // the standard output of a single run
}

func (c Cost) String() string {
	if c.CPU == 0 {
		return fmt.Sprintf("%.3g s", c.Wall.Seconds())
	}
	return fmt.Sprintf("%.3g s (CPU %.3g s)", c.Wall.Seconds(), c.CPU.Seconds())
}

// Over is the ratio of two wall times.
func (c Cost) Over(other Cost) float64 { return c.Wall.Seconds() / other.Wall.Seconds() }

// Command is exec.Command in a folder.
func Command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

// Run runs a command that must succeed.
func Run(cmd *exec.Cmd) Cost {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	forgetPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		tail := func(b bytes.Buffer) []byte { return b.Bytes()[max(0, b.Len()-2000):] }
		log.Panicf("%v in %q: %v\n%s\n%s", cmd.Args, cmd.Dir, err, tail(stdout), tail(stderr))
	}
	state := cmd.ProcessState
	return Cost{time.Since(start), state.UserTime() + state.SystemTime(), peak(state), stdout.Bytes()}
}

// Medians runs the trials in turn, several times over, and returns the medians of each.
func Medians(runs int, trials ...func() Cost) []Cost { return sumUp(runs, trials, Median[float64]) }

// Fastest is Medians, with the least of each figure.
func Fastest(runs int, trials ...func() Cost) []Cost {
	return sumUp(runs, trials, slices.Min[[]float64])
}

func sumUp(runs int, trials []func() Cost, pick func([]float64) float64) []Cost {
	figures := make([]struct{ wall, cpu, peak []float64 }, len(trials))
	for range runs {
		for i, trial := range trials {
			f, c := &figures[i], trial()
			f.wall, f.cpu, f.peak = append(f.wall, float64(c.Wall)), append(f.cpu, float64(c.CPU)), append(f.peak, c.Peak)
		}
	}
	costs := make([]Cost, len(trials))
	for i, f := range figures {
		costs[i] = Cost{Wall: time.Duration(pick(f.wall)), CPU: time.Duration(pick(f.cpu)), Peak: pick(f.peak)}
	}
	return costs
}

// Median leaves the values in their order.
func Median[T float64 | time.Duration](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Verdict is a goal's cell in a Markdown table.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
