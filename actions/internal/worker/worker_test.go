package worker

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/wire"
)

func TestCrashGivesTheCauseAlone(t *testing.T) {
	for exit, want := range map[string]string{
		"signal: killed": "signal: killed",
		"exit status 2\nruntime: goroutine stack exceeds 1000000000-byte limit\nruntime: sp=0xc0\nfatal error: stack overflow\n\nruntime stack:": "stack overflow",
		"exit status 2\nSIGILL: illegal instruction\nPC=0x46\n\ngoroutine 1":                                                                     "SIGILL: illegal instruction",
	} {
		if got := Crash(errors.New(exit)).Text; got != "the cooker crashed: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type discardAt struct{}

func (discardAt) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

// FuzzClient plays a broken worker. Its parent must neither panic nor blame the disk.
func FuzzClient(f *testing.F) {
	var stream bytes.Buffer
	var end wire.Writer
	wire.Put(&end, []cook.Problem{{Text: "is dull"}}, PutProblem)
	wire.Put(&end, nil, PutProblem)
	p := newPipes(nil, &stream)
	if err := errors.Join(
		p.send(head{kind: estimateMessage, amount: 1 << 30}, nil), p.send(head{kind: readMessage, offset: 1, amount: 9}, nil),
		p.send(head{kind: writeMessage, offset: 4}, []byte("out")), p.send(head{kind: endMessage}, end),
	); err != nil {
		f.Fatal(err)
	}
	whole := stream.Bytes()
	f.Add(whole)
	f.Add(whole[:len(whole)-1])
	buffer := make([]byte, maxPiece)
	f.Fuzz(func(t *testing.T, messages []byte) {
		job := &cook.Job{
			Inputs:  []*io.SectionReader{io.NewSectionReader(strings.NewReader("input"), 0, 5)},
			Outputs: []io.WriterAt{discardAt{}}, Warn: func(cook.Problem) {},
		}
		c := &Client{newPipes(bytes.NewReader(messages), io.Discard), buffer}
		err := c.Cook("test", job, func(bytes int64) (int, error) {
			if bytes < 0 {
				t.Error("a worker was granted less than no memory")
			}
			return 1, nil
		})
		_, lost := errors.AsType[LostError](err)
		_, refused := errors.AsType[*cook.Problem](err)
		if err != nil && (!lost && !refused || bytes.Equal(messages, whole)) {
			t.Errorf("the error is %v", err)
		}
		if len(messages) < len(whole) && bytes.HasPrefix(whole, messages) && !lost {
			t.Errorf("messages that were cut short gave %v", err)
		}
	})
}
