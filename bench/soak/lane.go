package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tally counts what a run has done.
type tally struct{ edits, builds, failures, kills, ran int }

func (t *tally) add(other tally) {
	*t = tally{t.edits + other.edits, t.builds + other.builds, t.failures + other.failures, t.kills + other.kills, t.ran + other.ran}
}

func (t tally) String() string {
	return fmt.Sprintf("%d edits; %d builds equal to clean ones, of which %d rightly failed; %d actions run; %d builds killed",
		t.edits, t.builds, t.failures, t.ran, t.kills)
}

// lane is one history of edits and builds, decided by its seed.
type lane struct {
	random      *rand.Rand
	world       world
	sound       []world // recent ones in which the last build succeeded
	broken      int     // how many builds in a row have failed
	request     []string
	live, clean checkout
	took        time.Duration // by the last build that ran an action
	history     []string
	tally
}

// soak makes edits in a new workspace under dir, and after each compares a build
// with a clean one.
func soak(ctx context.Context, abuild, dir string, seed uint64, edits int) (tally, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return tally{}, err
	}
	l := &lane{
		random: rand.New(rand.NewPCG(seed, 0)), world: newWorld(), sound: []world{newWorld()}, request: []string{"//..."},
		live:  checkout{abuild: abuild, dir: filepath.Join(dir, fmt.Sprint("live", seed))},
		clean: checkout{abuild: abuild, dir: filepath.Join(dir, fmt.Sprint("clean", seed))},
	}
	if err = l.check(ctx); l.broken > 0 {
		err = errors.New("the workspace does not build as it starts")
	}
	for err == nil && l.edits < edits {
		err = l.step(ctx)
	}
	if err != nil {
		const shown = 12
		err = fmt.Errorf("seed %d, edit %d, after\n  %s\n%w", seed, l.edits, strings.Join(l.history[max(0, len(l.history)-shown):], "\n  "), err)
	}
	return l.tally, err
}

func (l *lane) note(format string, args ...any) {
	l.history = append(l.history, fmt.Sprintf(format, args...))
}

func (l *lane) step(ctx context.Context) error {
	l.edits++
	switch {
	case l.broken > 3:
		l.world = newWorld()
		l.note("start over")
	case l.broken > 0 && l.random.IntN(4) > 0:
		l.world = l.sound[max(0, len(l.sound)-l.broken)].clone()
		l.note("undo")
	default:
		did, err := l.edit()
		if l.note("%s", did); err != nil {
			return err
		}
	}
	if l.random.IntN(3) == 0 {
		l.request = request(l.random)
	}
	return l.check(ctx)
}

// check builds the world as it is, and holds the build to a clean one.
func (l *lane) check(ctx context.Context) error {
	files := l.world.files()
	err := errors.Join(l.clean.sync(files, inPlace), os.RemoveAll(l.clean.path("cache")), os.RemoveAll(l.clean.path("ws/abuild-out")))
	if err != nil {
		return err
	}
	// Having no sandbox makes the clean build cheaper, and less like the other.
	clean, err := l.clean.build(ctx, append([]string{"-k", "--sandbox=off"}, l.request...)...)
	if err != nil {
		return fmt.Errorf("the clean build: %w", err)
	}
	// The edit comes last, so that the build finds its files as young as can be.
	if err := l.live.sync(files, l.random.IntN(ways)); err != nil {
		return err
	}
	keepGoing := l.random.IntN(2) == 0
	args := slices.Concat(l.request, []string{fmt.Sprint("--keep-going=", keepGoing), "--cache-size=" + pick(l.random, "1MiB", "1MiB", "1MiB", "200KiB")})
	if l.random.IntN(6) == 0 {
		after := time.Duration(l.random.Float64() * float64(l.took))
		if l.live.kill(ctx, after, args) {
			l.kills++
			l.note("kill a build after %v", after)
		}
	}
	l.note("abuild %s", strings.Join(args, " "))
	start := time.Now()
	first, err := l.live.build(ctx, args...)
	if err == nil {
		err = first.differs(clean, keepGoing)
	}
	if err != nil {
		return err
	}
	if l.builds, l.ran = l.builds+1, l.ran+len(first.Ran); len(first.Ran) > 0 {
		l.took = time.Since(start)
	}
	if !first.OK {
		l.failures++
		l.broken++
		return nil
	}
	const remembered = 20
	l.broken, l.sound = 0, append(l.sound[max(0, len(l.sound)-remembered):], l.world.clone())
	second, err := l.live.build(ctx, args...)
	if err != nil {
		return err
	}
	if len(second.Ran) > 0 {
		return fmt.Errorf("a second build ran %+v", second.Ran)
	}
	return second.differs(clean, keepGoing)
}
