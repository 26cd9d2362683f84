//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/abuild/abuild/bench/internal/harness"
)

// host is as much of a test as the tests' servers need. Whatever ends the program stops
// them first.
type host struct {
	testing.TB
	mu       sync.Mutex
	cleanups []func()
}

func (h *host) Helper()                           {}
func (h *host) Context() context.Context          { return context.Background() }
func (h *host) Failed() bool                      { return false }
func (h *host) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (h *host) Errorf(format string, args ...any) { h.Fatalf(format, args...) }
func (h *host) Skipf(format string, args ...any)  { h.Fatalf(format, args...) }
func (h *host) Skip(args ...any)                  { h.Fatal(args...) }
func (h *host) Fatalf(format string, args ...any) { h.Fatal(fmt.Sprintf(format, args...)) }

func (h *host) Fatal(args ...any) {
	log.Print(args...)
	h.cleanUp()
	os.Exit(1)
}

func (h *host) Cleanup(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cleanups = append(h.cleanups, f)
}

func (h *host) TempDir() string {
	dir, done := harness.Folder("")
	h.Cleanup(done)
	return dir
}

// cleanUp takes one at a time, so that an interrupt in its midst drops none.
func (h *host) cleanUp() {
	for f := h.nextCleanup(); f != nil; f = h.nextCleanup() {
		f()
	}
}

func (h *host) nextCleanup() (f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.cleanups) - 1; last >= 0 {
		f, h.cleanups = h.cleanups[last], h.cleanups[:last]
	}
	return f
}
