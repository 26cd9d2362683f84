package slots

import "golang.org/x/sys/unix"

func machineMemory() int64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return int64(bytes)
}
