// This prints its system and a file. No Go program starts without ProcessPrng.
package main

import (
	"os"
	"runtime"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	os.Stdout.WriteString(runtime.GOOS + " " + string(text))
}
