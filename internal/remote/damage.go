package remote

import (
	"slices"
	"sync"
	"time"
)

// allDamaged is how many wrong blobs in a row condemn the rest.
const allDamaged = 32

// damage remembers wrong bytes, so that uploads can mend them. That is why they do not trip
// the breaker, which would stop uploads too: a server with nothing but wrong bytes is not
// asked for results for a while, and is written over.
type damage struct {
	mu       sync.Mutex
	blobs    map[Digest]bool
	inARow   int
	restEnds time.Time
}

func (d *damage) found(blob Digest) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.blobs == nil {
		d.blobs = map[Digest]bool{}
	}
	d.blobs[blob] = true
	if d.inARow++; d.inARow >= allDamaged {
		d.restEnds = time.Now().Add(firstRest)
	}
}

func (d *damage) sound() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inARow = 0
}

func (d *damage) shunned() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.inARow >= allDamaged && time.Now().Before(d.restEnds)
}

// suspects is about all of a result's blobs, since a fetch ends at the first that is damaged.
func (d *damage) suspects(blobs []Blob) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.inARow >= allDamaged || slices.ContainsFunc(blobs, func(b Blob) bool { return d.blobs[b.Digest] })
}

func (d *damage) mended(blobs []Blob) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range blobs {
		delete(d.blobs, b.Digest)
	}
}
