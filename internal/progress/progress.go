// Package progress shows a build as it goes: as a live bar on a terminal, and as
// plain lines anywhere else.
package progress

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

const (
	redrawEvery = 80 * time.Millisecond
	// maxRows is how many running actions a terminal lists.
	maxRows  = 8
	barWidth = 24
)

// Display is safe for concurrent use.
type Display struct {
	file        *os.File
	live, color bool
	quiet       bool
	stop        chan struct{}
	stopped     sync.WaitGroup

	mu                  sync.Mutex
	out                 *bufio.Writer
	total, done         int
	started             int
	fetching, uploading int
	running             map[int]task // by slot
	rows                int          // that the last drawing took
}

type task struct {
	text  string
	start time.Time
}

// New starts a display on a file. A quiet one passes on only what is said.
func New(file *os.File, quiet bool) *Display {
	d := &Display{file: file, quiet: quiet, out: bufio.NewWriter(file), running: map[int]task{}, stop: make(chan struct{})}
	d.live = !quiet && isTerminal(file)
	d.color = Colored(file)
	d.stopped.Go(func() {
		for ticks := time.Tick(redrawEvery); ; {
			select {
			case <-d.stop:
				return
			case <-ticks:
			}
			d.mu.Lock()
			d.draw()
			d.mu.Unlock()
		}
	})
	return d
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// Colored reports whether text for a file may have colours.
func Colored(file *os.File) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(file) }

// Close takes the bar off the screen.
func (d *Display) Close() {
	close(d.stop)
	d.stopped.Wait()
	d.erase()
	_ = d.out.Flush()
}

// Expect adds an action to the whole.
func (d *Display) Expect() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.total++
}

// Settled counts an action as done.
func (d *Display) Settled() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.done++
}

// Started shows an action as running until ended is called.
func (d *Display) Started(text string, slot int) (ended func()) {
	text = Printable(text)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.started++
	d.running[slot] = task{text, time.Now()}
	if !d.live && !d.quiet {
		// These lines give no total: it grows as analysis goes, and counts cache hits.
		fmt.Fprintf(d.out, "[%d] %s\n", d.started, text)
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.running, slot)
	}
}

// Transfer counts a result on its way from the shared cache, or to it, until ended is called.
func (d *Display) Transfer(upload bool) (ended func()) {
	count := &d.fetching
	if upload {
		count = &d.uploading
	}
	add := func(n int) {
		d.mu.Lock()
		defer d.mu.Unlock()
		*count += n
	}
	add(1)
	return func() { add(-1) }
}

func (d *Display) counts() string {
	text := fmt.Sprintf(" %d/%d", d.done, d.total)
	if d.fetching > 0 {
		text += fmt.Sprintf(", fetching %d", d.fetching)
	}
	if d.uploading > 0 {
		text += fmt.Sprintf(", uploading %d", d.uploading)
	}
	return text
}

// Say prints lines above the bar.
func (d *Display) Say(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	fmt.Fprintln(d.out, Printable(text))
	_ = d.out.Flush()
}

// Printable keeps a name or a command's output from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func (d *Display) erase() {
	if d.rows > 0 {
		fmt.Fprintf(d.out, "\r\x1b[%dA\x1b[J", d.rows) // An echoed ^C moves the cursor along.
		d.rows = 0
	}
}

func (d *Display) draw() {
	defer d.out.Flush()
	if !d.live || d.total == 0 {
		return
	}
	width, height, err := term.GetSize(int(d.file.Fd()))
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	d.erase()
	count := fit(d.counts(), width-1)
	size := max(0, min(barWidth, width-len(count)-1))
	filled := size * min(d.done, d.total) / d.total
	on, off := "", ""
	if d.color {
		on, off = "\x1b[32m", "\x1b[0m"
	}
	fmt.Fprintf(d.out, "%s%s%s%s%s\n", on, strings.Repeat("█", filled), off, strings.Repeat("░", size-filled), count)
	tasks := slices.SortedFunc(maps.Values(d.running), func(a, b task) int { return cmp.Or(a.start.Compare(b.start), strings.Compare(a.text, b.text)) })
	tasks = tasks[:max(0, min(len(tasks), maxRows, height-2))]
	for _, t := range tasks {
		fmt.Fprintln(d.out, fit(fmt.Sprintf("%5.1f s  %s", time.Since(t.start).Seconds(), t.text), width-1))
	}
	d.rows = 1 + len(tasks)
}

// fit cuts a line to one row, counting any character that may be wide as two.
func fit(line string, width int) string {
	line = strings.NewReplacer("\n", " ", "\t", " ").Replace(line)
	for i, c := range line {
		if width--; c >= 0x1100 {
			width--
		}
		if width < 0 {
			return line[:i]
		}
	}
	return line
}
