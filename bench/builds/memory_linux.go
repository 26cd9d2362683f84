package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// forgetPeak lowers this process's own peak, which Linux passes on to a child as the
// start of its own.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}

// settleDisk keeps one trial's writes from being paid for by the next.
func settleDisk() { syscall.Sync() }
