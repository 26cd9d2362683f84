//go:build !linux && !darwin && !windows

package slots

func machineMemory() int64 { return 0 }
