//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/units"
)

// cost is what a program's own clock gave, which leaves out its start.
type cost struct {
	seconds float64
	bytes   int64
}

func (c cost) String() string {
	switch {
	case c.bytes == 0:
		return fmt.Sprintf("%.1f µs", c.seconds*1e6)
	case c.seconds < 0.1:
		return fmt.Sprintf("%.1f ms for %s", c.seconds*1e3, units.Size(c.bytes))
	}
	return fmt.Sprintf("%.0f ms for %s", c.seconds*1e3, units.Size(c.bytes))
}

type trial func() cost

// timed runs a new process each time, so that every page is mapped anew.
func timed(name string, args ...string) trial {
	return func() (c cost) {
		harness.Must(fmt.Sscan(output(name, args...), &c.seconds, &c.bytes))
		return c
	}
}

// medians runs the trials in turn: once to warm up, and then several times over, or for
// three seconds if that is longer.
func medians(trials ...trial) []cost {
	costs := make([][]cost, len(trials))
	for start := time.Now(); len(costs[0]) <= *runs || time.Since(start) < 3*time.Second; {
		for i, t := range trials {
			costs[i] = append(costs[i], t())
		}
	}
	middle := make([]cost, len(trials))
	for i, c := range costs {
		slices.SortFunc(c[1:], func(a, b cost) int { return cmp.Compare(a.seconds, b.seconds) })
		middle[i] = c[(1+len(c))/2]
	}
	return middle
}

// cold runs a trial with none of some files in the page cache.
func (t trial) cold(files ...string) trial {
	return func() cost {
		for _, path := range files {
			evict(path)
		}
		return t()
	}
}

// evict tries for a while, since pages that are still being read ahead cannot be dropped.
func evict(path string) {
	f := harness.Must(os.Open(path))
	defer f.Close()
	for range 100 {
		harness.Check(unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED))
		if !isCached(f) {
			return
		}
		harness.Check(f.Sync())
		time.Sleep(10 * time.Millisecond)
	}
	log.Panicf("%s stays in the page cache: give -dir a folder on a disk", path)
}

func isCached(f *os.File) bool {
	size := int(harness.Must(f.Stat()).Size())
	if size == 0 {
		return false
	}
	view := harness.Must(unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED))
	defer func() { harness.Check(unix.Munmap(view)) }()
	pages := make([]byte, (size-1)/os.Getpagesize()+1)
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&view[0])), uintptr(size), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		log.Panic(errno)
	}
	return slices.ContainsFunc(pages, func(page byte) bool { return page&1 != 0 })
}

// row prints how many times as fast as its peer the runtime is.
func row(work string, ours cost, peer string, theirs cost, goal float64) {
	speed := theirs.seconds / ours.seconds
	fmt.Printf("| %s | %v | %s, %v | %.3g× | ≥ %g | %s |\n", work, ours, peer, theirs, speed, goal, harness.Verdict(speed >= goal))
}
