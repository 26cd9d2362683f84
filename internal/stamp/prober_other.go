//go:build !linux || !(amd64 || arm64)

package stamp

// Prober takes the stamps of many files on one goroutine.
type Prober struct{ root string }

// NewProber returns a prober of paths that are absolute or relative to root.
func NewProber(root string) *Prober { return &Prober{root} }

// Of returns the stamp of a path, which ends with a zero byte.
func (p *Prober) Of(path []byte) Stamp { return Of(Resolve(p.root, string(path[:len(path)-1]))) }

// Close releases what the prober holds.
func (p *Prober) Close() {}
