package image

import (
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/source/image/internal/jpeg"
)

var jpegFormat = format{name: "JPEG", magic: startsWith(`\xff\xd8\xff`), header: jpegHeader, decode: decodeRows(jpegRows), rows: jpegRows}

func openJPEG(file *io.SectionReader) (*jpeg.File, error) {
	f, err := jpeg.Open(file, nil)
	if err == nil && f.Components == 2 {
		err = unsupported("two components")
	}
	return f, err
}

func jpegHeader(file *io.SectionReader) (Header, error) {
	f, err := openJPEG(file)
	if err != nil {
		return Header{}, err
	}
	return Header{
		Width: f.Width, Height: f.Height, Orientation: exifOrientation(f.Exif), Opaque: true,
		Memory: 4*int64(f.Width)*int64(f.Height) + f.Memory(), leastSize: f.LeastSize(),
	}, nil
}

func jpegRows(file *io.SectionReader, add addTask) (Rows, error) {
	f, err := openJPEG(file)
	if err != nil {
		return Rows{}, err
	}
	rows := Rows{Image: codec.NewImage(f.Width, f.Height)}
	rows.Bands, err = f.Schedule(rows.Image, jpeg.AddTask(add), rankSerial, rankBand)
	return rows, err
}
