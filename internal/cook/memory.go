package cook

import (
	"bytes"
	"io"
	"sync"
)

// Buffer is an output held in memory.
type Buffer struct {
	mu   sync.Mutex
	data []byte
}

// WriteAt implements io.WriterAt. Gaps read as zeros.
func (b *Buffer) WriteAt(p []byte, off int64) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if short := int(off) + len(p) - len(b.data); short > 0 {
		b.data = append(b.data, make([]byte, short)...)
	}
	return copy(b.data[off:], p), nil
}

// Bytes returns what was written.
func (b *Buffer) Bytes() []byte { return b.data }

// Run prepares options and cooks in this process, from and to memory.
func (c *Cooker) Run(options []byte, platform Platform, threads, outputs int, inputs ...[]byte) ([][]byte, []Problem, error) {
	prepared, err := c.Prepare(options, platform)
	if err != nil {
		return nil, nil, err
	}
	var warnings []Problem
	job := &Job{Options: prepared, Threads: threads, Warn: func(p Problem) { warnings = append(warnings, p) }}
	for _, in := range inputs {
		job.Inputs = append(job.Inputs, io.NewSectionReader(bytes.NewReader(in), 0, int64(len(in))))
	}
	buffers := make([]Buffer, outputs)
	for i := range buffers {
		job.Outputs = append(job.Outputs, &buffers[i])
	}
	if err := c.Cook(job); err != nil {
		return nil, warnings, err
	}
	results := make([][]byte, outputs)
	for i := range buffers {
		results[i] = buffers[i].Bytes()
	}
	return results, warnings, nil
}
