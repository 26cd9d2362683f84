// Package worker runs cookers in another process.
//
// A worker has two pipes and nothing else. It asks for its inputs' bytes and
// sends its outputs' bytes through them, which works alike on every system, needs
// no open file for each of a model's thousands of parts, and costs one copy that
// is small beside any cook.
//
//	parent                      worker
//	job, with small inputs  ->
//	                        <-  estimate      only if it is large
//	proceed, with threads   ->
//	                        <-  read
//	bytes                   ->
//	                        <-  write, with bytes
//	                        <-  end, with warnings and any error
package worker

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/wire"
)

// The kinds of message.
const (
	jobMessage int64 = iota + 1
	estimateMessage
	proceedMessage
	readMessage
	bytesMessage
	writeMessage
	endMessage
)

const (
	// maxPiece is the most that one read or write carries.
	maxPiece = 1 << 20
	// maxBody bounds any message, so that a broken worker cannot exhaust its parent.
	maxBody = 256 << 20
	// smallInputs is how many bytes of inputs go along with the job.
	smallInputs = 1 << 20
	// smallEstimate is the memory that a cook may take without asking.
	smallEstimate = 8 << 20
)

// head starts each message, and a body of size bytes follows it.
type head struct{ kind, index, offset, amount, size int64 }

type pipes struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newPipes(in io.Reader, out io.Writer) pipes {
	return pipes{bufio.NewReaderSize(in, 64<<10), bufio.NewWriterSize(out, 64<<10)}
}

// send leaves a write in the buffer, since no answer to it is awaited.
func (p pipes) send(h head, body []byte) error {
	fields := p.out.AvailableBuffer()
	for _, field := range [...]int64{h.kind, h.index, h.offset, h.amount, int64(len(body))} {
		fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
	}
	_, _ = p.out.Write(fields)
	if _, err := p.out.Write(body); err != nil || h.kind == writeMessage {
		return err
	}
	return p.out.Flush()
}

// receive reads a message, with its body in buffer if it fits.
func (p pipes) receive(buffer []byte) (head, []byte, error) {
	var raw [40]byte
	if _, err := io.ReadFull(p.in, raw[:]); err != nil {
		return head{}, nil, err
	}
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(raw[8*i:])) }
	h := head{field(0), field(1), field(2), field(3), field(4)}
	if min(h.index, h.offset, h.amount, h.size) < 0 || h.size > maxBody {
		return h, nil, fmt.Errorf("malformed message %v", h)
	}
	if h.size > int64(len(buffer)) {
		buffer = make([]byte, h.size)
	}
	_, err := io.ReadFull(p.in, buffer[:h.size])
	return h, buffer[:h.size], err
}

// PutProblem appends a warning or error.
func PutProblem(p *cook.Problem, w *wire.Writer) {
	w.Int(p.Input)
	w.Text(p.Where)
	w.Text(p.Text)
	w.Text(p.Fix)
}

// GetProblem reads what PutProblem wrote.
func GetProblem(p *cook.Problem, r *wire.Reader) {
	*p = cook.Problem{Input: r.Int(), Where: r.Text(), Text: r.Text(), Fix: r.Text()}
}
