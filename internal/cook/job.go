package cook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Expect fails unless the job has this many inputs and outputs.
func (j *Job) Expect(inputs, outputs int) error {
	if len(j.Inputs) != inputs || len(j.Outputs) != outputs {
		return fmt.Errorf("this cooker takes %d input(s) and %d output(s), and was given %d and %d",
			inputs, outputs, len(j.Inputs), len(j.Outputs))
	}
	return nil
}

// Start is Expect, and then reads the options into the struct that o points at.
func (j *Job) Start(inputs, outputs int, o any) error {
	if err := j.Expect(inputs, outputs); err != nil {
		return err
	}
	return DecodeOptions(j.Options, o)
}

// FirstSize is the size of the first input, or 0 for an Estimate that is given none.
func (j *Job) FirstSize() int64 {
	if len(j.Inputs) == 0 {
		return 0
	}
	return j.Inputs[0].Size()
}

// LFSPointer is how the file that Git LFS leaves in place of a real one starts.
const LFSPointer = "version https://git-lfs.github.com/spec/"

// CheckSource refuses an input that is no asset of any kind: an empty file, or
// the pointer that Git LFS leaves in place of one.
func (j *Job) CheckSource(input int) error {
	head := make([]byte, len(LFSPointer))
	n, err := j.Inputs[input].ReadAt(head, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0:
		return &Problem{Input: input, Text: "is empty", Fix: "save or export it again"}
	case string(head) == LFSPointer:
		return &Problem{Input: input, Text: "is a Git LFS pointer", Fix: "run `git lfs pull`"}
	}
	return nil
}

// ReadAll returns the whole of an input, in one read.
func ReadAll(in *io.SectionReader) ([]byte, error) {
	data := make([]byte, in.Size())
	if n, err := in.ReadAt(data, 0); n < len(data) {
		return nil, err
	}
	return data, nil
}

// WriteJSON makes v the whole of an output.
func WriteJSON(out io.WriterAt, v any) error {
	text, err := json.Marshal(v)
	if err == nil {
		_, err = out.WriteAt(text, 0)
	}
	return err
}
