package slots

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func machineMemory() int64 {
	var kibibytes uint64
	proc := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if proc.Find() == nil {
		_, _, _ = proc.Call(uintptr(unsafe.Pointer(&kibibytes)))
	}
	return int64(kibibytes << 10)
}
