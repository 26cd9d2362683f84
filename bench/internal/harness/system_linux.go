package harness

import (
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// forgetPeak lowers this process's own peak, which Linux passes on to a child as the
// start of its own. Where it cannot, a peak only comes out too high.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peak(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
}

// SettleDisk keeps one trial's writes from being paid for by the next.
func SettleDisk() { syscall.Sync() }

// ProcessorTime is a clock that runs while this process does.
func ProcessorTime() time.Duration {
	var t unix.Timespec
	Check(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t))
	return time.Duration(t.Nano())
}
