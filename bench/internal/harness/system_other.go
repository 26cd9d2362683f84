//go:build !linux

package harness

import (
	"os"
	"time"
)

func forgetPeak()                   {}
func peak(*os.ProcessState) float64 { return 0 }

// SettleDisk does nothing here.
func SettleDisk() {}

var began = time.Now()

// ProcessorTime is the wall's time here, which is the same on an idle machine.
func ProcessorTime() time.Duration { return time.Since(began) }
