package lone

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/diag"
)

// direct makes a job of the input for a cooker, and has write run it in this process.
func (j *Job) direct(d *driver.Driver, cooker *cook.Cooker, platform cook.Platform, write func(*cook.Job, *os.File) error) error {
	job := &cook.Job{Threads: d.Jobs}
	if job.Threads <= 0 {
		job.Threads = runtime.GOMAXPROCS(0)
	}
	options, err := json.Marshal(j.Attributes)
	if err == nil {
		job.Options, err = cooker.Prepare(options, platform)
	}
	if err != nil {
		return diag.WrongCall(err)
	}
	if err := j.checkInput(); err != nil {
		return err
	}
	file, err := os.Open(j.Input)
	var source *io.SectionReader
	if err == nil {
		defer file.Close()
		source, err = sectionOf(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Errorf(j.Input, "cannot be read: %v", failure.Err)
	}
	job.Inputs = []*io.SectionReader{source}
	word := func(p *cook.Problem) *diag.Message { return &diag.Message{File: j.Input, Text: p.Error(), Fix: p.Fix} }
	job.Warn = func(p cook.Problem) { j.Warnings = append(j.Warnings, word(&p)) }
	// A cook's heap is a few large buffers with no pointers in them, so
	// collecting early costs little and saves much.
	debug.SetGCPercent(25)
	return j.write(func() error {
		err := atomicfile.Write(j.Output, 0o666, func(f *os.File) error { return write(job, f) })
		if p, ok := errors.AsType[*cook.Problem](err); ok {
			return word(p)
		}
		return err
	})
}

// sectionOf leaves an ordinary file on the disk, where it takes none of the cook's
// memory, and reads a pipe whole.
func sectionOf(file *os.File) (*io.SectionReader, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(file, 0, info.Size()), nil
	}
	data, err := io.ReadAll(file)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}
