//go:build !linux

package main

import "os"

func forgetPeak()                         {}
func peakMemory(*os.ProcessState) float64 { return 0 }
func settleDisk()                         {}
