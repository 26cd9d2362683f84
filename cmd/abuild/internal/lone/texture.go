package lone

import (
	"context"
	"io"
	"os"
	"runtime/debug"

	"github.com/abuild/abuild/cmd/abuild/internal/driver"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture"
	"github.com/abuild/abuild/internal/export/ktx2"
	textureexport "github.com/abuild/abuild/internal/export/texture"
)

// Texture cooks an image into a KTX2 file, or into a picture of what a GPU would show.
func (j *Job) Texture(_ context.Context, d *driver.Driver) error {
	if err := j.checkOutput("texture", ".ktx2", ".png", ".hdr"); err != nil {
		return err
	}
	platform, err := stockPlatform(d)
	if err != nil {
		return err
	}
	platform.Endian = "little" // as in every format that is written here
	return j.direct(d, texture.Cooker, platform, map[string]func(*cook.Job, *os.File) error{
		".ktx2": cookToKTX2,
		".png":  cookAndExport(textureexport.PNG),
		".hdr":  cookAndExport(textureexport.Radiance),
	}[extensionOf(j.Output)])
}

func cookToKTX2(job *cook.Job, f *os.File) error {
	job.Outputs = []io.WriterAt{ktx2.File{File: f}}
	return texture.Cooker.Cook(job)
}

// cookAndExport returns a function that writes what export makes of a texture's level 0.
func cookAndExport(export func(asset []byte, mip int) ([]byte, error)) func(*cook.Job, *os.File) error {
	return func(job *cook.Job, f *os.File) error {
		// The asset waits in the unfinished output while the cook's memory goes.
		job.Outputs = []io.WriterAt{f}
		if err := texture.Cooker.Cook(job); err != nil {
			return err
		}
		debug.FreeOSMemory()
		asset, err := os.ReadFile(f.Name())
		if err != nil {
			return err
		}
		file, err := export(asset, 0)
		if err != nil {
			return err
		}
		if _, err = f.WriteAt(file, 0); err != nil {
			return err
		}
		return f.Truncate(int64(len(file)))
	}
}
