package parallel

import "sync"

// TryRows is Rows for work that can fail. It returns the error of the topmost
// band that has one, so that timing does not choose the message.
func TryRows(threads, height, rowTexels int, do func(from, to int) error) error {
	var lock sync.Mutex
	var first error
	top := height
	Rows(threads, height, rowTexels, func(from, to int) {
		if err := do(from, to); err != nil {
			lock.Lock()
			defer lock.Unlock()
			if from < top {
				first, top = err, from
			}
		}
	})
	return first
}
