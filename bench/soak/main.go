// Command soak looks for stale builds. It makes random edits to a small workspace,
// damages the cache and kills builds, and after each edit requires the bytes or the
// errors of a clean build, and that a second build runs nothing.
//
//	go run ./bench/soak                 # 10,000 edits
//	go run ./bench/soak -mutant tool    # must fail: the key lacks the tools' bytes
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	edits   = flag.Int("edits", 10000, "how many edits to make in all")
	seed    = flag.Uint64("seed", 1, "the first lane's seed; each other lane has the next")
	lanes   = flag.Int("lanes", 2*runtime.NumCPU(), "how many workspaces to edit at once")
	parent  = flag.String("dir", "", "where to make the workspaces (default: the temporary folder)")
	program = flag.String("abuild", "", "the program to test (default: one built from this source)")
	mutant  = flag.String("mutant", "", fmt.Sprint("test a build whose key lacks one of ", slices.Sorted(maps.Keys(mutants))))
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp(*parent, "soak")
	if err == nil && *program == "" {
		*program, err = compile(ctx, dir, *mutant)
	}
	if err != nil {
		return err
	}
	start := time.Now()
	total, err := soakAll(ctx, *program, dir, *seed, *lanes, *edits)
	fmt.Printf("%v, in %.0f s\n", total, time.Since(start).Seconds())
	if err != nil {
		return fmt.Errorf("%w\nthe workspaces are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}

// soakAll shares the edits among lanes, and stops at the first fault.
func soakAll(ctx context.Context, abuild, dir string, seed uint64, lanes, edits int) (total tally, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for i := range lanes {
		group.Go(func() error {
			t, err := soak(ctx, abuild, dir, seed+uint64(i), (edits+i)/lanes)
			mu.Lock()
			defer mu.Unlock()
			total.add(t)
			return err
		})
	}
	err = group.Wait()
	return total, err
}
