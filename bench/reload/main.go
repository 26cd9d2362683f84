//go:build unix

// Reload measures the time from saving a 1024×1024 texture to a game's callback, with
// the real `abuild watch` and the C runtime, in paks of three sizes.
//
//	go run ./bench/reload
//
// The goal is the cook's own time plus 100 ms. That time is what `abuild cook texture`
// takes for the same picture, less what abuild takes to start. Run it on an idle
// machine, with 9 GiB of disk free.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

var (
	only    = flag.String("only", "", "measure the paks whose names match this `regexp`, such as 'tiny|entries'")
	saves   = flag.Int("saves", 7, "how many saves to time in each row")
	program = flag.String("abuild", "", "the `program` to measure; by default it is built")
)

const (
	goal     = 100 * time.Millisecond
	patience = 20 * time.Minute
)

func main() {
	flag.Parse()
	dir := must(os.MkdirTemp("", "reload"))
	defer os.RemoveAll(dir)
	if *program == "" {
		*program = filepath.Join(dir, "abuild")
		run(exec.Command("go", "build", "-o", *program, "github.com/abuild/abuild/cmd/abuild"))
	}
	*program = must(filepath.Abs(*program))
	game := filepath.Join(dir, "game")
	run(exec.Command("cc", slices.Concat([]string{"-std=c99", "-O2", "-DAB_WITH_HOT_RELOAD", "-pthread", "-o", game,
		"-I" + testenv.Repo("runtime", "include"), testenv.Repo("bench", "reload", "testdata", "game.c")},
		must(filepath.Glob(testenv.Repo("runtime", "src", "*.c"))))...))

	fmt.Printf("In ms; medians of %d saves. ! marks a miss of the goal, %v over the cook.\n", *saves, goal)
	fmt.Printf("%-16s %-14s %8s %8s %12s %8s %8s\n", "pak", "saves come", "connect", "cook", "to callback", "over", "worst")
	for _, p := range projects {
		if must(regexp.MatchString(*only, p.name)) {
			bench{filepath.Join(dir, "project"), game}.measure(p)
		}
	}
}

type bench struct{ dir, game string }

func (b bench) abuild(args ...string) *exec.Cmd {
	cmd := exec.Command(*program, args...)
	cmd.Dir, cmd.Env = filepath.Join(b.dir, "work"), append(os.Environ(), "ABUILD_CACHE_DIR="+filepath.Join(b.dir, "cache"))
	return cmd
}

func (b bench) measure(p project) {
	work := filepath.Join(b.dir, "work")
	defer os.RemoveAll(b.dir)
	p.write(work)
	var pictures [][]byte
	var cooks []time.Duration
	for i := range 2 * *saves {
		source := filepath.Join(b.dir, "alone.png")
		pictures = append(pictures, picture(i+1))
		write(source, pictures[i])
		cook := run(b.abuild("cook", "texture", source, "-o", source+".ktx2", "--platform=linux"))
		cooks = append(cooks, cook-run(b.abuild("version")))
	}

	watch := start(b.abuild("watch", "//:game", "--platform=linux", "--json", "--listen=127.0.0.1:0"))
	defer watch.kill()
	watch.awaitPak()
	cmd := exec.Command(b.game, "abuild-out/linux/game.pak", "wall.png")
	cmd.Dir = work
	began, game := time.Now(), start(cmd)
	defer game.kill()
	connect := game.expect("connected").Sub(began)

	save := func(i int) time.Duration {
		write(filepath.Join(work, "wall.png"), pictures[i])
		saved := time.Now()
		return game.expect("swapped wall.png").Sub(saved)
	}
	var atRest, inHaste []time.Duration
	for i := range *saves {
		time.Sleep(time.Second)
		atRest = append(atRest, save(i))
		watch.awaitPak()
	}
	// These meet watch at every stage of what follows a save, writing the pak included.
	for i := range *saves {
		time.Sleep(time.Duration(i) * 3 * time.Second / time.Duration(*saves))
		inHaste = append(inHaste, save(*saves+i))
	}
	cook := median(cooks)
	for _, row := range []struct {
		name  string
		times []time.Duration
	}{{"at rest", atRest}, {"0 to 3 s apart", inHaste}} {
		fmt.Printf("%-16s %-14s %8d %8d %12d %s %s\n", p.name, row.name, connect.Milliseconds(), cook.Milliseconds(),
			median(row.times).Milliseconds(), over(median(row.times)-cook), over(slices.Max(row.times)-cook))
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func over(extra time.Duration) string {
	if extra > goal {
		return fmt.Sprintf("%7d!", extra.Milliseconds())
	}
	return fmt.Sprintf("%7d ", extra.Milliseconds())
}

// process is a program whose lines are stamped as they come.
type process struct {
	cmd   *exec.Cmd
	lines chan line
}

type line struct {
	text string
	at   time.Time
}

func start(cmd *exec.Cmd) process {
	p, out := process{cmd, make(chan line, 1<<10)}, bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	go func() {
		defer close(p.lines)
		for text, err := out.ReadString('\n'); err == nil; text, err = out.ReadString('\n') {
			p.lines <- line{strings.TrimSuffix(text, "\n"), time.Now()}
		}
	}()
	return p
}

func (p process) next() line {
	select {
	case l, ok := <-p.lines:
		if ok {
			return l
		}
	case <-time.After(patience):
	}
	panic(fmt.Sprint(p.cmd, " has ended, or hangs"))
}

func (p process) expect(text string) time.Time {
	l := p.next()
	if l.text != text {
		log.Panicf("%v printed %q, not %q", p.cmd, l.text, text)
	}
	return l.at
}

// awaitPak reads the JSON of watch's next build.
func (p process) awaitPak() {
	var text []byte
	for !bytes.HasSuffix(text, []byte("\n}")) {
		text = append(append(text, '\n'), p.next().text...)
	}
	var result struct{ OK bool }
	if check(json.Unmarshal(text, &result)); !result.OK {
		log.Panicf("the build failed: %s", text)
	}
}

func (p process) kill() { _, _ = p.cmd.Process.Kill(), p.cmd.Wait() }

func run(cmd *exec.Cmd) time.Duration {
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Panicf("%v: %v\n%s", cmd, err, out)
	}
	return time.Since(began)
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
