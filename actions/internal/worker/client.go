package worker

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/wire"
)

// Client talks to one worker, about one job at a time.
type Client struct {
	pipes
	buffer []byte
}

// NewClient returns a client of the worker at the other end of two pipes.
func NewClient(in io.Reader, out io.Writer) *Client {
	return &Client{newPipes(in, out), make([]byte, maxPiece)}
}

// LostError says that the worker has gone, or is not making sense.
type LostError struct{ error }

// Crash describes the end of a worker, given how it exited and what it printed.
// That may be a Go stack, of which only the cause is of use to a user.
func Crash(exit error) *cook.Problem {
	if exit == nil {
		return crashed("it stopped answering")
	}
	for line := range strings.Lines(exit.Error()) {
		if kind, cause, _ := strings.Cut(line, ": "); kind == "panic" || kind == "fatal error" {
			return crashed(strings.TrimSpace(cause))
		}
	}
	how, printed, _ := strings.Cut(exit.Error(), "\n")
	cause, _, _ := strings.Cut(printed, "\n")
	p := crashed(cmp.Or(cause, how))
	if how == "signal: killed" {
		p.Fix = "if the machine ran out of memory, build again with a lower --memory"
	}
	return p
}

// Cook has the worker run a job. Before a cook that needs much memory it calls
// grant, which returns the threads to use. A cooker's error is a *cook.Problem;
// after any other, the worker is of no more use.
func (c *Client) Cook(cooker string, job *cook.Job, grant func(bytes int64) (threads int, err error)) error {
	if err := c.sendJob(cooker, job); err != nil {
		return err
	}
	for {
		h, body, err := c.receive(c.buffer)
		switch {
		case err != nil:
		case h.kind == estimateMessage:
			threads, refused := grant(h.amount)
			if refused != nil {
				return refused
			}
			err = c.send(head{kind: proceedMessage, amount: int64(threads)}, nil)
		case h.kind == readMessage && h.index < int64(len(job.Inputs)) && h.amount <= maxPiece:
			n, readErr := job.Inputs[h.index].ReadAt(c.buffer[:h.amount], h.offset)
			if readErr != nil && !errors.Is(readErr, io.EOF) {
				return readErr
			}
			err = c.send(head{kind: bytesMessage}, c.buffer[:n])
		case h.kind == writeMessage && h.index < int64(len(job.Outputs)):
			if _, err := job.Outputs[h.index].WriteAt(body, h.offset); err != nil {
				return err
			}
		case h.kind == endMessage:
			return finish(job, wire.NewReader(body))
		default:
			err = fmt.Errorf("unexpected message %v", h)
		}
		if err != nil {
			return LostError{err}
		}
	}
}

func (c *Client) sendJob(cooker string, job *cook.Job) error {
	var w wire.Writer
	w.Text(cooker)
	w.Bytes(job.Options)
	w.Int(len(job.Inputs))
	room := int64(smallInputs)
	for _, input := range job.Inputs {
		var content []byte
		if input.Size() <= room {
			room -= input.Size()
			n, err := input.ReadAt(c.buffer[:input.Size()], 0)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			content = c.buffer[:n]
		}
		w.Int64(input.Size())
		w.Bytes(content)
	}
	w.Int(len(job.Outputs))
	if err := c.send(head{kind: jobMessage, amount: int64(job.Threads)}, w); err != nil {
		return LostError{err}
	}
	return nil
}

func finish(job *cook.Job, r *wire.Reader) error {
	warnings, failure := wire.Get(r, GetProblem), wire.Get(r, GetProblem)
	if !r.Done() {
		return LostError{errors.New("malformed end of a job")}
	}
	for _, warning := range warnings {
		job.Warn(warning)
	}
	if len(failure) > 0 {
		if len(failure) > 1 {
			failure[0].More = failure[1:]
		}
		return &failure[0]
	}
	return nil
}
