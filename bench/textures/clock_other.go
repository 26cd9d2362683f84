//go:build !linux

package main

import "time"

var began = time.Now()

// processorTime is the wall's time here, which is the same on an idle machine.
func processorTime() time.Duration { return time.Since(began) }
