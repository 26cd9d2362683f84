package wav

import (
	"encoding/binary"
	"io"

	"github.com/abuild/abuild/internal/codec/adpcm"
	"github.com/abuild/abuild/internal/cook"
)

func (f *File) readADPCMFormat(c chunk, blockBytes, bits int) error {
	const statedFramesAt, countAt, pairsAt, mostPairs = 18, 20, 22, 256
	if bits != 4 {
		return &cook.Problem{Text: "is a WAV in ADPCM that does not have 4 bits to a sample, which abuild does not read", Fix: exportAgain}
	}
	b, err := f.read(c.at, min(c.size, pairsAt+4*mostPairs))
	if err != nil {
		return err
	}
	f.blockBytes, f.blockFrames = blockBytes, f.framesIn(blockBytes)
	if f.blockFrames == 0 {
		return damaged("%d channel(s) do not fit in ADPCM blocks of %d bytes", f.Channels, blockBytes)
	}
	if len(b) < countAt || encoding(f.order.Uint16(b)) == extensible {
		return nil
	}
	if stated := int(f.order.Uint16(b[statedFramesAt:])); stated > 0 {
		f.blockFrames = min(f.blockFrames, stated)
	}
	if f.encoding == msADPCM && len(b) >= pairsAt {
		for i := range min(int(f.order.Uint16(b[countAt:])), (len(b)-pairsAt)/4) {
			pair := b[pairsAt+4*i:]
			f.coefficients = append(f.coefficients, [2]int16{int16(f.order.Uint16(pair)), int16(f.order.Uint16(pair[2:]))})
		}
	}
	return nil
}

// framesIn returns how many frames so many bytes of one block have room for.
func (f *File) framesIn(size int) int {
	if f.encoding == imaADPCM {
		return adpcm.IMAFrames(size, f.Channels)
	}
	return adpcm.MSFrames(size, f.Channels)
}

func (f *File) readADPCM(dst []int16, frame int64) error {
	each, size := int64(f.blockFrames), int64(f.blockBytes)
	first, end := frame/each, (frame+int64(len(dst)/f.Channels)+each-1)/each
	src, err := f.read(f.dataAt+first*size, min(end*size, f.dataBytes)-first*size)
	if err != nil {
		return err
	}
	whole := make([]int16, f.framesIn(f.blockBytes)*f.Channels)
	for i, skip := first, int(frame%each); len(dst) > 0; i, skip = i+1, 0 {
		block := src[:min(f.blockBytes, len(src))]
		decoded := whole[:f.framesIn(len(block))*f.Channels]
		if f.encoding == imaADPCM {
			err = adpcm.DecodeIMA(decoded, block, f.Channels)
		} else {
			err = adpcm.DecodeMS(decoded, block, f.Channels, f.coefficients)
		}
		if err != nil {
			return damaged("ADPCM block %d: %v", i, err)
		}
		n := copy(dst, decoded[skip*f.Channels:min(len(decoded), f.blockFrames*f.Channels)])
		dst, src = dst[n:], src[len(block):]
	}
	return nil
}

// IMABlocks returns the samples as they are stored and the size of a block, if they
// are IMA ADPCM with nothing unused in a block. Else it returns nil.
func (f *File) IMABlocks() (*io.SectionReader, int) {
	if f.encoding != imaADPCM || f.order != binary.LittleEndian || f.blockBytes%(4*f.Channels) != 0 || f.blockFrames != f.framesIn(f.blockBytes) {
		return nil, 0
	}
	return io.NewSectionReader(f.r, f.dataAt, f.dataBytes), f.blockBytes
}
