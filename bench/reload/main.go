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

	"github.com/abuild/abuild/bench/internal/generate"
	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/testenv"
)

var (
	only   = flag.String("only", "", "measure the paks whose names match this `regexp`, such as 'tiny|entries'")
	saves  = flag.Int("saves", 7, "how many saves to time in each row")
	abuild = harness.AbuildFlag()
)

const (
	goal     = 100 * time.Millisecond
	patience = 20 * time.Minute
)

func main() {
	flag.Parse()
	dir, done := harness.Folder("")
	defer done()
	abuild.Prepare(dir)
	game := filepath.Join(dir, "game")
	harness.CompileGame(game, "-O2", "-DAB_WITH_HOT_RELOAD", testenv.Repo("bench", "reload", "testdata", "game.c"))

	fmt.Printf("In ms; medians of %d saves. ! marks a miss of the goal, %v over the cook.\n", *saves, goal)
	fmt.Printf("%-16s %-14s %8s %8s %12s %8s %8s\n", "pak", "saves come", "connect", "cook", "to callback", "over", "worst")
	for _, p := range projects {
		if harness.Must(regexp.MatchString(*only, p.name)) {
			bench{filepath.Join(dir, "project"), game}.measure(p)
		}
	}
}

type bench struct{ dir, game string }

func (b bench) abuild(args ...string) *exec.Cmd {
	cmd := exec.Command(abuild.Path, args...)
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
		generate.File(b.dir, "alone.png", pictures[i])
		cook := harness.Run(b.abuild("cook", "texture", source, "-o", source+".ktx2", "--platform=linux"))
		cooks = append(cooks, cook.Wall-harness.Run(b.abuild("version")).Wall)
	}

	watch := start(b.abuild("watch", "//:game", "--platform=linux", "--json", "--listen=127.0.0.1:0"))
	defer watch.kill()
	watch.awaitPak()
	cmd := harness.Command(work, b.game, "abuild-out/linux/game.pak", "wall.png")
	began, game := time.Now(), start(cmd)
	defer game.kill()
	connect := game.expect("connected").Sub(began)

	save := func(i int) time.Duration {
		generate.File(work, "wall.png", pictures[i])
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
	cook := harness.Median(cooks)
	for _, row := range []struct {
		name  string
		times []time.Duration
	}{{"at rest", atRest}, {"0 to 3 s apart", inHaste}} {
		fmt.Printf("%-16s %-14s %8d %8d %12d %s %s\n", p.name, row.name, connect.Milliseconds(), cook.Milliseconds(),
			harness.Median(row.times).Milliseconds(), over(harness.Median(row.times)-cook), over(slices.Max(row.times)-cook))
	}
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
	p, out := process{cmd, make(chan line, 1<<10)}, bufio.NewReader(harness.Must(cmd.StdoutPipe()))
	harness.Check(cmd.Start())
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
	if harness.Check(json.Unmarshal(text, &result)); !result.OK {
		log.Panicf("the build failed: %s", text)
	}
}

func (p process) kill() { _, _ = p.cmd.Process.Kill(), p.cmd.Wait() }
