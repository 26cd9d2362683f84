// Package textfile reads text as editors save it, and as people type and paste it.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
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

// Encode undoes Decode: it returns the text with the encoding and the byte order mark of
// the file that it came from, and with the line end that most of its lines had.
func Encode(text, saved []byte) []byte {
	var wide encoding.Encoding
	if order, ok := utf16Order(saved); ok {
		wide = unicode.UTF16(order, unicode.IgnoreBOM)
		saved, _ = wide.NewDecoder().Bytes(saved) // It replaces what it cannot decode.
	}
	both := bytes.Count(saved, []byte("\r\n"))
	switch lf, cr := bytes.Count(saved, []byte("\n"))-both, bytes.Count(saved, []byte("\r"))-both; {
	case both > 0 && both >= max(lf, cr):
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	case cr > lf:
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r"))
	}
	if mark := []byte("\ufeff"); bytes.HasPrefix(saved, mark) {
		text = append(mark, text...)
	}
	if wide != nil {
		text, _ = wide.NewEncoder().Bytes(text)
	}
	return text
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
