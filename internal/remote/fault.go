package remote

import (
	"errors"
	"time"
)

// Kind says what is to be done about a failure.
type Kind int

const (
	// Refused is an answer that would be the same next time. It is the kind of any plain error.
	Refused Kind = iota
	// Unavailable is a server that is down or busy, or a broken connection: worth trying again.
	Unavailable
	// Denied is credentials or certificates that do not do, or a cache that may only be read.
	Denied
	// Full is a server that is out of space.
	Full
	// TooLarge is a blob past the server's limit. Others may still be sent.
	TooLarge
	// Corrupt is bytes that are not what was asked for.
	Corrupt
	// Stalled is a call that [Guard] cut short for moving too slowly or not at all.
	Stalled
)

// Fault is a failure of a server. None of its text may hold a secret.
type Fault struct {
	Kind Kind
	Err  error
	// Fix is what a user can do, if the transport knows better than the kind's usual advice.
	Fix string
	// After is how long the server asked to be left alone.
	After time.Duration
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// KindOf returns the kind of the fault in err.
func KindOf(err error) Kind { return faultIn(err).Kind }

func faultIn(err error) *Fault {
	if f, ok := errors.AsType[*Fault](err); ok {
		return f
	}
	return &Fault{Kind: Refused, Err: err}
}

// ErrStopped says that a [Guard] has given up on its server, and has warned of it.
var ErrStopped = errors.New("the server is no longer asked, since it kept failing")
