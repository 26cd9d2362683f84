package courier

import "sync"

// turns bounds how many do something at once.
type turns chan struct{}

func (t turns) take() (release func()) {
	t <- struct{}{}
	return func() { <-t }
}

// once works each key's value out once. A failure is one caller's own: the next tries again.
type once[K comparable, V any] struct {
	mu       sync.Mutex
	values   map[K]V
	inFlight map[K]chan struct{}
}

func (o *once[K, V]) do(key K, work func() (V, error)) (V, error) {
	o.mu.Lock()
	for o.inFlight[key] != nil {
		other := o.inFlight[key]
		o.mu.Unlock()
		<-other
		o.mu.Lock()
	}
	if value, ok := o.values[key]; ok {
		o.mu.Unlock()
		return value, nil
	}
	if o.inFlight == nil {
		o.inFlight = map[K]chan struct{}{}
	}
	own := make(chan struct{})
	o.inFlight[key] = own
	o.mu.Unlock()

	value, err := work()
	if err == nil {
		o.set(key, value)
	}
	o.mu.Lock()
	delete(o.inFlight, key)
	o.mu.Unlock()
	close(own)
	return value, err
}

func (o *once[K, V]) set(key K, value V) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.values == nil {
		o.values = map[K]V{}
	}
	o.values[key] = value
}

func (o *once[K, V]) forget(key K) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.values, key)
}
