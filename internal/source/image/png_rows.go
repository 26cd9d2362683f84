package image

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/parallel"
	"github.com/abuild/abuild/internal/source/image/internal/inflate"
	"github.com/abuild/abuild/internal/source/image/internal/unfilter"
)

// A PNG is decoded in pieces of whole rows. Inflating and unfiltering are each a
// chain through the pieces, and inflating may run pngSlots ahead.
const (
	pngPiece = 256 << 10 // bytes, once inflated
	pngSlots = 8
	pngInput = 256 << 10
)

// pngPass is the texels of one pass of an interlaced image, or of all of another.
type pngPass struct{ left, top, across, down int }

var adam7 = []pngPass{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}

// pngSlot is the memory for one piece.
type pngSlot struct {
	inflated, plain []byte
	freed           *parallel.Task // the last to use it
}

func (p *pngFile) rowBytes(width int) int { return (width*p.channels*p.depth + 7) / 8 }

func (p *pngFile) workingMemory() int64 {
	row := int64(1 + p.rowBytes(min(p.width, MaxSide)))
	const tables = 128 << 10
	slots := pngSlots * (2*(pngPiece+row) + inflate.Window)
	return tables + 2*pngInput + min(slots, 4*row*int64(min(p.height, MaxSide))+pngSlots*inflate.Window)
}

func pngRows(file *io.SectionReader, add addTask) (Rows, error) {
	var p pngFile
	if err := p.open(file, pngInput); err != nil {
		return Rows{}, err
	}
	img, convert := codec.NewImage(p.width, p.height), p.converter()
	bands := p.decode(add, file.Size(), func(row []byte, y int, pass pngPass) {
		line := img.Pix[y*img.Stride:][:img.Stride]
		if pass.across == 1 {
			convert(line, row)
			return
		}
		const run = 512
		var texels [4 * run]byte
		for x := pass.left; x < p.width; row = row[min(p.rowBytes(run), len(row)):] {
			n := min(run, (p.width-x+pass.across-1)/pass.across)
			convert(texels[:4*n], row)
			for i := range n {
				*(*[4]byte)(line[4*x:]) = [4]byte(texels[4*i:])
				x += pass.across
			}
		}
	})
	return Rows{img, bands}, nil
}

// decodeDeepPNG returns a 16-bit image's samples as they are stored, from 0 to 1.
func decodeDeepPNG(file *io.SectionReader, threads int) (codec.HalfImage, error) {
	var p pngFile
	if err := p.open(file, pngInput); err != nil {
		return codec.HalfImage{}, err
	}
	if p.depth != 16 {
		return codec.HalfImage{}, fmt.Errorf("it has %d bits a sample, and not 16", p.depth)
	}
	var g parallel.Graph
	img := codec.NewHalf(p.width, p.height)
	p.decode(g.Add, file.Size(), func(row []byte, y int, pass pngPass) {
		for x := pass.left; x < p.width; x, row = x+pass.across, row[2*p.channels:] {
			for c, v := range p.deepTexel(row) {
				img.Pix[y*img.Stride+4*x+c] = codec.Half(float32(v) / 0xffff)
			}
		}
	})
	return img, g.Run(threads)
}

// decode adds the tasks that hand put each unfiltered row, which has unfilter.Slack
// bytes of capacity to spare. The last band waits for the checksums too.
func (p *pngFile) decode(add addTask, size int64, put func(row []byte, y int, pass pngPass)) parallel.Bands {
	d := &pngDecoder{
		pngFile: p, add: add, put: put, sum: inflate.AdlerOfNothing,
		stream: inflate.NewDecoder(pngData{&p.chunks}, int(min(size, pngInput))),
	}
	d.inflated = add(rankSerial, d.start)
	passes := []pngPass{{0, 0, 1, 1}}
	if p.interlaced {
		passes = adam7
	}
	var bands parallel.Bands
	var earlier []*parallel.Task // all that came before the last pass
	for i, pass := range passes {
		width, height := (p.width-pass.left+pass.across-1)/pass.across, (p.height-pass.top+pass.down-1)/pass.down
		rows := max(pngPiece/(1+p.rowBytes(width)), 1)
		for first := 0; first < height && width > 0; first += rows {
			n := min(rows, height-first)
			if i < len(passes)-1 {
				earlier = append(earlier, d.addPiece(pass, width, first, n, nil))
				continue
			}
			// The last pass makes rows whole, so it waits for the others.
			task := d.addPiece(pass, width, first, n, earlier)
			bands, earlier = append(bands, parallel.Band{End: (first + n) * pass.down, Task: task}), nil
		}
	}
	if len(bands) > 0 {
		bands, earlier = bands[:len(bands)-1], []*parallel.Task{bands[len(bands)-1].Task}
	}
	return append(bands, parallel.Band{End: p.height, Task: add(rankSerial, d.finish, earlier...)})
}

type pngDecoder struct {
	*pngFile
	add    addTask
	put    func(row []byte, y int, pass pngPass)
	slots  [pngSlots]pngSlot
	pieces int

	// Each chain has its last task so far, and the state that it hands along.
	inflated, unfiltered *parallel.Task
	stream               *inflate.Decoder
	history              []byte
	above                []byte
	sum                  inflate.Adler
}

// addPiece adds the tasks for n rows of a pass, and returns the last of them.
func (d *pngDecoder) addPiece(pass pngPass, width, first, n int, after []*parallel.Task) *parallel.Task {
	slot, size := &d.slots[d.pieces%pngSlots], d.rowBytes(width)
	d.pieces++
	var filtered []byte
	d.inflated = d.add(rankSerial, func() (err error) {
		filtered, err = d.inflate(slot, n, size)
		return err
	}, d.inflated, slot.freed)
	d.unfiltered = d.add(rankFollower, func() error {
		if first == 0 {
			d.above = make([]byte, size, size+unfilter.Slack)
		}
		d.sum, slot.plain = d.sum.Add(filtered), withSlack(slot.plain, n*size)
		for i := range n {
			src, row := filtered[i*(1+size):], slot.plain[i*size:][:size]
			unfilter.Row(src[0], row, src[1:], d.above, max(d.channels*d.depth/8, 1))
			d.above = row
		}
		return nil
	}, append(after, d.inflated, d.unfiltered)...)
	slot.freed = d.add(rankBand, func() error {
		for i := range n {
			d.put(slot.plain[i*size:][:size], pass.top+(first+i)*pass.down, pass)
		}
		return nil
	}, d.unfiltered)
	return slot.freed
}

// withSlack returns n bytes and room to unfilter them, in old if they fit.
func withSlack(old []byte, n int) []byte {
	if cap(old) < n+unfilter.Slack {
		return make([]byte, n, n+unfilter.Slack)
	}
	return old[:n]
}

func (d *pngDecoder) start() error {
	var head [2]byte
	if err := d.stream.ReadBytes(head[:]); err != nil {
		return err
	}
	const deflate, dictionary = 8, 0x20
	if head[0]&0x8f != deflate || head[1]&dictionary != 0 || binary.BigEndian.Uint16(head[:])%31 != 0 {
		return inflate.ErrCorrupt
	}
	return nil
}

// inflate returns the next n rows, each after its filter type.
func (d *pngDecoder) inflate(slot *pngSlot, n, size int) ([]byte, error) {
	buf := withSlack(slot.inflated, inflate.Window+n*(1+size))[:len(d.history)+n*(1+size)]
	start := copy(buf, d.history)
	end, err := d.stream.Fill(buf, start)
	if err == nil && end < len(buf) {
		err = io.ErrUnexpectedEOF
	}
	for i := start; i < end && err == nil; i += 1 + size {
		if buf[i] >= unfilter.Types {
			err = errors.New("a row has an unknown filter")
		}
	}
	slot.inflated, d.history = buf, buf[max(end-inflate.Window, 0):end]
	return buf[start:], err
}

// finish checks the stream's checksum and the rest of the file. Data beyond the last
// row is ignored as viewers ignore it, and the stream's checksum with it.
func (d *pngDecoder) finish() error {
	end, err := d.stream.Fill(append(d.history, 0), len(d.history))
	if err == nil && end == len(d.history) {
		var sum [4]byte
		if err = d.stream.ReadBytes(sum[:]); err == nil && binary.BigEndian.Uint32(sum[:]) != uint32(d.sum) {
			err = errPNGChecksum
		}
	}
	if err != nil {
		return err
	}
	// The decoder reads ahead, and may have met a fault that it has not needed to name.
	if err := d.stream.InputErr(); err != nil {
		return err
	}
	return d.chunks.finish()
}
