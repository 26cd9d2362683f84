package jpeg

import (
	"encoding/hex"
	"errors"
)

const quickBits = 10

// huffman decodes one table's codes.
type huffman struct {
	// quick has, for each short code followed by any bits, its length << 8 | its
	// symbol. It has 0 where a longer code starts.
	quick [1 << quickBits]uint16
	// For each length: the first 16 bits that are past its codes, and what to add
	// to a code to index symbols.
	limit, offset [17]int32
	symbols       [256]byte
}

var errHuffmanTable = errors.New("a Huffman table is malformed")

// newHuffman reads 16 counts and the symbols that they count.
func newHuffman(data []byte) (h *huffman, rest []byte, err error) {
	h, symbols := new(huffman), data[16:]
	code, index := 0, 0
	for length := 1; length <= 16; length++ {
		count := int(data[length-1])
		if index+count > min(len(symbols), 256) || code+count > 1<<length {
			return nil, nil, errHuffmanTable
		}
		h.offset[length] = int32(index - code)
		if spare := quickBits - length; spare >= 0 {
			for i := range count << spare {
				h.quick[code<<spare+i] = uint16(length)<<8 | uint16(symbols[index+i>>spare])
			}
		}
		code, index = code+count, index+count
		h.limit[length] = int32(code << (16 - length))
		code <<= 1
	}
	copy(h.symbols[:], symbols[:index])
	return h, symbols[index:], nil
}

// decode returns the length << 8 | the symbol of the code at the top of bits, or
// 0 if there is none.
func (h *huffman) decode(bits uint64) uint {
	if entry := h.quick[bits>>(64-quickBits)]; entry != 0 {
		return uint(entry)
	}
	for length := uint(quickBits + 1); length <= 16; length++ {
		if int32(bits>>48) < h.limit[length] {
			return length<<8 | uint(h.symbols[byte(int32(bits>>(64-length))+h.offset[length])])
		}
	}
	return 0
}

// tableOrUsual returns a table, or nil if there is none.
func tableOrUsual(tables *[4]*huffman, id byte, usual [2]string) *huffman {
	if id > 3 {
		return nil
	}
	if tables[id] == nil && id < 2 {
		data, _ := hex.DecodeString(usual[id])
		tables[id], _, _ = newHuffman(data)
	}
	return tables[id]
}

// The tables of the standard's Annex K, for luma and chroma. Frames of motion
// JPEG, and so the stills of webcams, use them without saying so.
var (
	usualDC = [2]string{
		"00010501010101010100000000000000000102030405060708090a0b",
		"00030101010101010101010000000000000102030405060708090a0b",
	}
	usualAC = [2]string{
		"0002010303020403050504040000017d01020300041105122131410613516107227114328191a1082342b1c115" +
			"52d1f02433627282090a161718191a25262728292a3435363738393a434445464748494a535455565758595a63" +
			"6465666768696a737475767778797a838485868788898a92939495969798999aa2a3a4a5a6a7a8a9aab2b3b4b5" +
			"b6b7b8b9bac2c3c4c5c6c7c8c9cad2d3d4d5d6d7d8d9dae1e2e3e4e5e6e7e8e9eaf1f2f3f4f5f6f7f8f9fa",
		"00020102040403040705040400010277000102031104052131061241510761711322328108144291a1b1c10923" +
			"3352f0156272d10a162434e125f11718191a262728292a35363738393a434445464748494a535455565758595a" +
			"636465666768696a737475767778797a82838485868788898a92939495969798999aa2a3a4a5a6a7a8a9aab2b3" +
			"b4b5b6b7b8b9bac2c3c4c5c6c7c8c9cad2d3d4d5d6d7d8d9dae2e3e4e5e6e7e8e9eaf2f3f4f5f6f7f8f9fa",
	}
)
