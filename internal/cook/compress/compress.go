// Package compress is the cooker that compresses one asset for a pak.
package compress

import (
	"encoding/json"

	"github.com/abuild/abuild/internal/chunked"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
)

// Cooker turns its input into a pak entry's stored bytes. Its output is empty
// where they would save under 5%: the input is then stored as it is.
var Cooker = &cook.Cooker{
	Name:     "compress",
	Kind:     "Compress",
	Prepare:  prepare,
	Estimate: func(job *cook.Job) int64 { return chunked.Memory(job.FirstSize(), max(job.Threads, 1)) },
	Cook:     run,
}

type options struct {
	Compression string `json:"compression"`
}

var methods = map[string]chunked.Method{"lz4": chunked.LZ4, "zstd": chunked.Zstd}

func parse(text []byte) (options, error) {
	o := options{Compression: "zstd"}
	if err := cook.DecodeOptions(text, &o); err != nil {
		return o, err
	}
	if _, ok := methods[o.Compression]; !ok {
		return o, diag.Errorf("", "cannot compress as %q", o.Compression).WithFix(`use "lz4" or "zstd"`)
	}
	return o, nil
}

func prepare(text []byte, _ cook.Platform) ([]byte, error) {
	o, err := parse(text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

func run(job *cook.Job) error {
	if err := job.Expect(1, 1); err != nil {
		return err
	}
	o, err := parse(job.Options)
	if err != nil {
		return err
	}
	_, err = chunked.Write(job.Outputs[0], job.Inputs[0], methods[o.Compression], job.Threads)
	return err
}
