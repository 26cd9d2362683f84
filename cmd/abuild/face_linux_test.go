package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/internal/testenv"
)

func (w *trial) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), w.program, args...)
	cmd.Dir, cmd.Env = w.path(""), slices.Concat(os.Environ(), []string{"ABUILD_CACHE_DIR=" + w.cache}, w.env)
	return cmd
}

// newTerminal returns the user's end of one, and a program's, which the caller closes.
func (w *trial) newTerminal(columns int) (master, terminal *os.File) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	w.Cleanup(func() { master.Close() })
	fd := int(master.Fd())
	w.must(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	w.must(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 10, Col: uint16(columns)}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	w.must(err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	return master, terminal
}

// onTerminal starts the command on a terminal, and gathers what is sent to that until ended returns.
func (w *trial) onTerminal(columns int, args ...string) (sent *lockedBuffer, ended func()) {
	master, terminal := w.newTerminal(columns)
	defer terminal.Close()
	cmd := w.command(args...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	w.must(cmd.Start())
	sent, copied := &lockedBuffer{}, make(chan struct{})
	go func() {
		_, _ = io.Copy(sent, master)
		close(copied)
	}()
	return sent, func() {
		w.must(cmd.Wait())
		<-copied
	}
}

var (
	colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")
	eraseCode  = regexp.MustCompile("^\r\x1b\\[(\\d+)A\x1b\\[J")
)

func TestTheBarOnATerminal(t *testing.T) {
	for _, c := range []struct {
		columns int
		noColor string
	}{{80, ""}, {20, "1"}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, "")
			w.write("ASSETS", `genrule(name = "slow", outs = ["a rather long name.txt"], cmd = "CONNECT; echo > $@", GATED)`)
			gate := w.newGate()
			w.env = []string{"TERM=xterm", "NO_COLOR=" + c.noColor}
			sent, ended := w.onTerminal(c.columns, ":slow", "--platform=linux")
			running := gate.arrival()
			w.eventually("the bar shows the action", func() bool { return strings.Contains(sent.String(), " s  Genrule a") })
			running.Close()
			ended()

			if colored := colorCodes.MatchString(sent.String()); colored != (c.noColor == "") {
				t.Errorf("colours: %t", colored)
			}
			var screen []string
			for _, line := range strings.Split(colorCodes.ReplaceAllString(sent.String(), ""), "\r\n") {
				if erase := eraseCode.FindStringSubmatch(line); erase != nil {
					rows, _ := strconv.Atoi(erase[1])
					for _, row := range screen[len(screen)-rows:] {
						if len([]rune(row)) >= c.columns {
							t.Errorf("%q would wrap", row)
						}
					}
					screen, line = screen[:len(screen)-rows], line[len(erase[0]):]
				}
				screen = append(screen, line)
			}
			if !strings.Contains(sent.String(), "░ 0/1") || !strings.HasPrefix(screen[0], "abuild-out/") && !strings.HasPrefix(screen[0], "warning: ") {
				t.Errorf("want a bar that is gone at the end; the screen has %q, after %q", screen, sent)
			}
		})
	}
}

func TestExitStatuses(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "")
	w.write("ASSETS", `filegroup(name = "good")`)
	for args, want := range map[string]int{
		":good": 0, "query :good": 0, "gc": 0,
		":gone": 1, "query :gone": 1, "why :good x": 1,
		"": 2, "biuld :good": 2, ":good --nonsense": 2, ":good -j many": 2, ":good -j -1": 2, ":good -C nowhere": 2, "//../up:x": 2,
		":good --sandbox=some": 2, "query deps(": 2, "why :good": 2, "watch": 2, "watch //../up:x": 2, "gc more": 2,
	} {
		cmd := w.command(append(strings.Fields(args), "--json")...)
		printed, _ := cmd.Output()
		var result struct {
			OK     bool
			Errors []struct{ Message string }
		}
		if err := json.Unmarshal(printed, &result); err != nil || cmd.ProcessState.ExitCode() != want || result.OK != (want == 0) || result.OK != (len(result.Errors) == 0) {
			t.Errorf("abuild %s: %v, want %d, with\n%s", args, cmd.ProcessState, want, printed)
		}
	}
}

func TestATraceHasATrackToASlot(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "")
	w.write("ASSETS", `[genrule(name = "g%d" % i, outs = ['"%d"' % i], cmd = "CONNECT; echo > $@", GATED) for i in range(4)]`)
	gate := w.newGate()
	b := w.start(":*", "-j2", "--trace=trace.json")
	first, second := gate.arrival(), gate.arrival()
	first.Close()
	second.Close()
	gate.open()
	b.succeeds()
	var trace struct {
		TraceEvents []struct {
			Name, Cat, Ph string
			TS, Dur, Tid  int
			Args          map[string]string
		}
	}
	w.must(json.Unmarshal([]byte(w.read("trace.json")), &trace))
	tracks, ends, jobs := map[int]string{}, map[int]int{}, map[string]int{}
	for _, e := range trace.TraceEvents {
		if e.Name == "thread_name" {
			tracks[e.Tid] = e.Args["name"]
		} else if e.Ph == "X" {
			if tracks[e.Tid] == "" || e.TS < ends[e.Tid] {
				t.Errorf("%+v overlaps another, or has no track", e)
			}
			if ends[e.Tid] = e.TS + e.Dur; e.Cat == "Genrule" && e.Args["reason"] != "" {
				jobs[tracks[e.Tid]]++
			}
		}
	}
	if len(jobs) != 2 || jobs["slot 1"]+jobs["slot 2"] != 4 {
		t.Errorf("the jobs on each track are %v", jobs)
	}
}

func TestGraphvizShowsNamesAsText(t *testing.T) {
	t.Parallel()
	dot := testenv.Program(t, "dot")
	w := newTrial(t, "")
	names := []string{`a" [color=red]; "b`, `<b>&amp;{x|y}`, `\N\G\`, "é -> ;"}
	for _, name := range names {
		w.write("in/"+name, "")
	}
	w.write("ASSETS", `filegroup(name = "all", srcs = glob(["in/*"]))`)
	text, err := w.command("query", "deps(:all)", "--output=graph").Output()
	w.must(err)
	render := exec.CommandContext(t.Context(), dot, "-Tjson")
	render.Stdin = strings.NewReader(string(text))
	drawn, err := render.Output()
	w.must(err)
	var picture struct {
		Objects []struct {
			Steps []struct{ Text string } `json:"_ldraw_"`
		}
		Edges []struct{}
	}
	w.must(json.Unmarshal(drawn, &picture))
	shown := map[string]bool{}
	for _, node := range picture.Objects {
		for _, step := range node.Steps {
			shown[step.Text] = true
		}
	}
	for _, name := range names {
		if !shown["//:in/"+name] {
			t.Errorf("%s is not among %v", name, shown)
		}
	}
	if len(picture.Objects) != len(names)+1 || len(picture.Edges) != len(names) {
		t.Errorf("%d nodes and %d edges in\n%s", len(picture.Objects), len(picture.Edges), text)
	}
}
