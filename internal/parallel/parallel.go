// Package parallel spreads a cooker's work over the threads that it was granted.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do for each index below n, on at most this many threads, and
// returns when all are done. Indices start in order.
func For(threads, n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var others sync.WaitGroup
	for range min(threads, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// Rows cuts an image's rows into bands, and calls do for each with its first row
// and the one past its last. A row costs about as much as rowTexels texels.
// Where the cuts fall depends on threads, so do's result must not.
func Rows(threads, height, rowTexels int, do func(from, to int)) {
	// Several bands to a thread even out the load, and a floor keeps a small
	// image on one thread.
	const bandsPerThread, leastTexels = 4, 1 << 14
	rows := max(height/(max(threads, 1)*bandsPerThread), leastTexels/rowTexels, 1)
	For(threads, (height+rows-1)/rows, func(i int) {
		do(i*rows, min((i+1)*rows, height))
	})
}
