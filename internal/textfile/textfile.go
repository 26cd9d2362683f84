// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// Decode returns the text as UTF-8 with no byte order mark and with \n for line
// ends, so that what a file means does not depend on how it was saved or checked
// out. It knows UTF-16 by its mark, or by the zero byte of an ASCII first letter.
func Decode(data []byte) []byte {
	if order, ok := utf16Order(data); ok {
		if text, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = text
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data
}

// AsCommitted undoes Git's conversion of line ends on checkout. What Git takes for
// binary is returned as it is: that has a zero byte, a lone \r, or more than one
// control character to 128 others.
func AsCommitted(data []byte) []byte {
	if bytes.IndexByte(data, 0) >= 0 || bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	printable, control := 0, 0
	for i, c := range data {
		switch {
		case c == '\r' && (i+1 == len(data) || data[i+1] != '\n'):
			return data
		case c == '\r' || c == '\n' || c == 0x1a && i+1 == len(data):
		case c >= ' ' && c != 0x7f || c == '\b' || c == '\t' || c == '\f' || c == 0x1b:
			printable++
		default:
			control++
		}
	}
	if printable/128 < control {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(data) < 2:
		return order, false
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}
