package tiff

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

// maxThreads lets Memory be known before the number of threads is.
const maxThreads = 8

// Decode fills dst, which has the size of a file whose samples are not Float.
func (f *File) Decode(dst codec.Image, threads int) error {
	return f.eachRow(threads, func(w *worker, x, y, n int) { w.bytes(dst.Pix[y*dst.Stride+4*x:][:4*n]) })
}

// DecodeHalf fills dst, which has the file's size. Whole numbers go from 0 to 1.
func (f *File) DecodeHalf(dst codec.HalfImage, threads int) error {
	convert := (*worker).fractions
	if f.Float {
		convert = (*worker).halves
	}
	return f.eachRow(threads, func(w *worker, x, y, n int) { convert(w, dst.Pix[y*dst.Stride+4*x:][:4*n]) })
}

// worker is what one thread reads with.
type worker struct {
	*File
	// wanted is the samples that are kept: those of the color, and then alpha.
	wanted  []int
	readers []chunkReader // one, or one for each wanted plane
	rows    [][]byte      // the last from each reader
	spare   []byte
	values  [5][]uint32 // of each wanted sample
}

// eachRow calls emit for the n texels from x, y whenever a worker has read them.
func (f *File) eachRow(threads int, emit func(w *worker, x, y, n int)) error {
	perPlane := f.chunksWide() * f.chunksHigh()
	chunks, err := f.findChunks(perPlane * f.samples / f.chunkSamples())
	if err != nil {
		return err
	}
	// Each worker has a span of chunks, so the first failure is the same whatever
	// their number.
	spans := max(min(threads, maxThreads, perPlane, f.Width*f.Height>>14), 1)
	failures := make([]error, spans)
	parallel.For(spans, spans, func(span int) {
		w := f.newWorker()
		for i := span * perPlane / spans; i < (span+1)*perPlane/spans && failures[span] == nil; i++ {
			x, y := i%f.chunksWide()*f.chunkWidth, i/f.chunksWide()*f.chunkHeight
			rows := min(f.chunkHeight, f.Height-y)
			var err error
			for r := 0; r < len(w.readers) && err == nil; r++ {
				c := chunks[w.wanted[r]*perPlane+i]
				err = w.readers[r].open(f, io.NewSectionReader(f.file, c.at, c.size), rows, threads/spans)
			}
			for row := 0; row < rows && err == nil; row++ {
				if err = w.nextRow(); err == nil {
					emit(w, x, y+row, min(f.chunkWidth, f.Width-x))
				}
			}
			for r := 0; r < len(w.readers) && err == nil; r++ {
				err = w.readers[r].finish()
			}
			failures[span] = err
		}
	})
	return cmp.Or(failures...)
}

type extent struct{ at, size int64 }

func (f *File) findChunks(count int) ([]extent, error) {
	offsetsTag, sizesTag := uint16(tagStripOffsets), uint16(tagStripSizes)
	if f.has(tagTileOffsets) {
		offsetsTag, sizesTag = tagTileOffsets, tagTileSizes
	}
	offsets, sizes := f.exactly(offsetsTag, count, "strips or tiles"), f.list(sizesTag, count)
	if f.err != nil {
		return nil, f.err
	}
	chunks := make([]extent, count)
	// Chunks may share their data, but not so that a small file is read without end.
	ample, left := 2*int64(f.rowBytes())*int64(f.chunkHeight)+1024, f.file.Size()
	for i, at := range offsets {
		size := ample // some writers leave the sizes out
		if i < len(sizes) && sizes[i] > 0 {
			size = sizes[i]
		}
		if size = min(size, f.file.Size()-at); size <= 0 || at == 0 {
			return nil, io.ErrUnexpectedEOF
		}
		if left -= max(size-ample, 0); left < 0 {
			return nil, errors.New("its strips or tiles overlap")
		}
		chunks[i] = extent{at, size}
	}
	return chunks, nil
}

func (f *File) newWorker() *worker {
	w := &worker{File: f, wanted: slices.Clone([]int{0, 1, 2, 3}[:f.colors]), spare: make([]byte, f.rowBytes())}
	if f.alpha != 0 {
		w.wanted = append(w.wanted, f.alpha)
	}
	for i := range w.wanted {
		w.values[i] = make([]uint32, min(f.chunkWidth, f.Width))
		if i == 0 || f.planar {
			w.rows = append(w.rows, make([]byte, f.rowBytes()))
		}
	}
	w.readers = make([]chunkReader, len(w.rows))
	return w
}

func (w *worker) nextRow() error {
	for i, row := range w.rows {
		if _, err := io.ReadFull(w.readers[i].Reader, row); err != nil {
			return err
		}
		w.normalize(row)
	}
	return nil
}
