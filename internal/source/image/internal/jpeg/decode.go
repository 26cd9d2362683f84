package jpeg

import (
	"cmp"
	"slices"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
)

const (
	// bandTexels is enough work to be worth a thread's waking, and little enough
	// to stay in its cache.
	bandTexels = 1 << 16
	// maxGroups is how many threads can share the scans of a progressive file.
	maxGroups = 4
	// spareBands of coefficients let reading run ahead of the transform.
	spareBands = 3
	// sampleBands are a band that is being colored, its two neighbors, whose edges
	// it needs, and room for the transform to run ahead.
	sampleBands = 6
)

// decoder takes bands of MCU rows down an assembly line: each group of scans,
// then the transform, then color. The bands on the way lie in rings, and a task
// waits for whatever last used its place.
type decoder struct {
	*File
	dst             codec.Image
	bandRows, bands int // MCU rows in a band, and bands in the image
	groups          [][]*scan
	coefficients    [][4][]block // a ring of bands
	samples         [4][]byte    // for each component, a ring of rows
	upsampled       [4][]byte    // for each component, a row for each band of that ring
	failures        []error      // of each band
}

func (f *File) bandRows() int {
	return min(ceilDiv(bandTexels, max(f.mcusWide, 1)*f.maxH*f.maxV*64), f.mcusHigh)
}

// Memory is the most bytes that decoding holds beside its result.
func (f *File) Memory() int64 {
	const perScan, perBand = 64 << 10, 2 << 10
	total := int64(2*perScan + 4*sampleBands*(f.Width+1) + perBand*f.mcusHigh)
	if !f.complete() {
		total += maxScans * perScan
	}
	for _, c := range f.components {
		total += int64(f.bandRows()*f.mcusWide*c.h*c.v*64) * (2*(maxGroups+spareBands) + sampleBands)
	}
	return total
}

// AddTask adds a task to a graph.
type AddTask func(rank int, do func() error, after ...*parallel.Task) *parallel.Task

// Schedule adds the tasks that fill dst, which has the file's size, and can be
// called once. Those that read the file, each of which waits for the last, get
// the lower rank.
func (f *File) Schedule(dst codec.Image, add AddTask, readRank, bandRank int) (parallel.Bands, error) {
	if err := f.findScans(); err != nil {
		return nil, err
	}
	d := newDecoder(f, dst)
	reads := make([]*parallel.Task, len(d.groups))
	transforms, colors := make([]*parallel.Task, d.bands), make([]*parallel.Task, d.bands)
	around := func(tasks []*parallel.Task, band int) []*parallel.Task {
		return slices.Clone(tasks[max(band-1, 0):min(max(band+2, 0), d.bands)])
	}
	var bands parallel.Bands
	for band := range d.bands + 1 {
		if band < d.bands {
			var last *parallel.Task
			if band >= len(d.coefficients) {
				last = transforms[band-len(d.coefficients)]
			}
			for group := range reads {
				last = add(readRank, func() error { return d.read(group, band) }, reads[group], last)
				reads[group] = last
			}
			transforms[band] = add(bandRank, func() error { d.transform(band); return nil }, append(around(colors, band-sampleBands), last)...)
		}
		if above := band - 1; above >= 0 {
			colors[above] = add(bandRank, func() error { d.color(above); return nil }, around(transforms, above)...)
			bands = append(bands, parallel.Band{End: min(band*d.bandRows*f.maxV*8, f.Height), Task: colors[above]})
		}
	}
	return bands, nil
}

// Decode runs what Schedule adds.
func (f *File) Decode(dst codec.Image, threads int) error {
	var g parallel.Graph
	if _, err := f.Schedule(dst, g.Add, 0, 1); err != nil {
		return err
	}
	return g.Run(threads)
}

func newDecoder(f *File, dst codec.Image) *decoder {
	d := &decoder{File: f, dst: dst, bandRows: f.bandRows()}
	d.bands = ceilDiv(f.mcusHigh, d.bandRows)
	d.failures = make([]error, d.bands)

	// A scan costs about as much as it is long.
	begin, share := f.scans[0].start, int64(-1)
	for _, s := range f.scans {
		s.bits = &bitReader{raw: window{file: f.source, next: s.start}}
		if next := (s.start - begin) * maxGroups / (f.source.Size() - begin + 1); next != share {
			d.groups, share = append(d.groups, nil), next
		}
		d.groups[len(d.groups)-1] = append(d.groups[len(d.groups)-1], s)
	}
	d.coefficients = make([][4][]block, min(len(d.groups)+spareBands, d.bands))
	for i, c := range f.components {
		blocks := d.bandRows * c.v * f.mcusWide * c.h
		for band := range d.coefficients {
			d.coefficients[band][i] = make([]block, blocks)
		}
		d.samples[i] = make([]byte, min(sampleBands, d.bands)*blocks*64)
		d.upsampled[i] = make([]byte, min(sampleBands, d.bands)*(f.Width+1))
	}
	return d
}

// read takes a group of scans through a band. Only the last group reports a
// failure, so that the one reported is the first from the top on any threads.
func (d *decoder) read(group, band int) error {
	from, to := band*d.bandRows, min((band+1)*d.bandRows, d.mcusHigh)
	for _, s := range d.groups[group] {
		if s.err == nil {
			s.err = s.read(d.File, &d.coefficients[band%len(d.coefficients)], from, to)
		}
		d.failures[band] = cmp.Or(d.failures[band], s.err)
	}
	if group < len(d.groups)-1 {
		return nil
	}
	return d.failures[band]
}

// transform turns a band's coefficients into samples, and leaves them zero.
func (d *decoder) transform(band int) {
	for i, c := range d.components {
		blocks, wide := d.coefficients[band%len(d.coefficients)][i], d.mcusWide*c.h
		for y := range d.bandRows * c.v {
			row := d.sampleRow(i, 8*(band*d.bandRows*c.v+y))
			for x := range wide {
				b := &blocks[y*wide+x]
				inverseDCT(row[8*x:], 8*wide, b, c.quantizer)
				*b = block{}
			}
		}
	}
}

// sampleRow returns a component's samples from the start of row y on.
func (d *decoder) sampleRow(component, y int) []byte {
	ring := d.samples[component]
	return ring[y*8*d.mcusWide*d.components[component].h%len(ring):]
}
