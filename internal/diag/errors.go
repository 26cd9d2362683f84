package diag

import (
	"errors"
	"io/fs"
	"os"
)

type wrongCall struct{ error }

func (w wrongCall) Unwrap() error { return w.error }

// WrongCall marks an error in how abuild was called, as opposed to what it was given.
func WrongCall(err error) error { return wrongCall{err} }

// IsWrongCall reports whether err has that mark.
func IsWrongCall(err error) bool {
	_, is := errors.AsType[wrongCall](err)
	return is
}

// All returns each message of err, which may be nil, with its place in its fields.
func All(err error) List {
	if list, ok := errors.AsType[List](err); ok || err == nil {
		return list.Located()
	}
	return List{From(err)}.Located()
}

// About returns err's first message. An error of the system is given to the file name.
func About(name string, err error) *Message {
	if list, ok := errors.AsType[List](err); ok {
		return list[0]
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return Errorf(name, "%v", e.Err)
	}
	return From(err)
}

// CannotWrite gives the system's reason alone, since its own path may be a temporary one.
func CannotWrite(name string, err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return Errorf(name, "cannot write it: %v", err)
}

// Cause returns the system's reason for an error, without the paths of this machine.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
