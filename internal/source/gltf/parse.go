package gltf

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/abuild/abuild/internal/cook"
)

// The limits on a file, each checked before anything that large is allocated.
const (
	maxJSON    = 1 << 30 // bytes
	maxBuffer  = 1 << 32 // bytes
	maxIndices = 1 << 26 // in one mesh, once strips and fans are lists
	MaxSets    = 8       // of texture coordinates, and of colours
	maxTargets = 1 << 12 // morph targets of a mesh
	MaxJoints  = 1 << 16 // in a skin
)

const (
	glbMagic    = "glTF"
	jsonChunk   = "JSON"
	binaryChunk = "BIN\x00"
)

// File is a checked document and its data. It is not safe for concurrent use.
type File struct {
	Document
	// Parents has each node's parent, or -1.
	Parents []int

	binary      *io.SectionReader   // a GLB's binary chunk
	sources     []*io.SectionReader // of each buffer, or nil
	buffers     [][]byte            // those that were read whole
	piecemeal   int64               // bytes read a view at a time
	loaded      int64               // bytes in buffers
	spent       int64               // numbers decoded
	jointLimits []int               // for each mesh, the size of the smallest skin that it is used with
	views       map[Int][]byte      // those that were read
	arrays      map[Int]*array
	remap       []uint32 // scratch for compact, all zeros between calls
}

// Parse reads the JSON of a .gltf or .glb file, which it tells apart by content.
func Parse(r *io.SectionReader) (*File, error) {
	f := &File{}
	text, err := f.splitChunks(r)
	if err != nil {
		return nil, err
	}
	if text.Size() > maxJSON {
		return nil, &cook.Problem{Text: fmt.Sprintf("is %d bytes of JSON, and the limit is 1 GiB", text.Size()), Fix: "export it as .glb"}
	}
	data, err := readStart(text, text.Size())
	if err != nil {
		return nil, err
	}
	if err := f.decode(data); err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	return f, nil
}

func readStart(r *io.SectionReader, size int64) ([]byte, error) {
	data := make([]byte, size)
	if n, err := r.ReadAt(data, 0); n < len(data) {
		return nil, err
	}
	return data, nil
}

// splitChunks returns the JSON, and notes the binary chunk if there is one.
func (f *File) splitChunks(r *io.SectionReader) (*io.SectionReader, error) {
	head, err := readStart(r, min(r.Size(), 12))
	if err != nil || !bytes.HasPrefix(head, []byte(glbMagic)) {
		return r, err
	}
	cut := func(want int64) error {
		return errorf("", "is cut short: it has %d bytes and needs %d", r.Size(), want)
	}
	if len(head) < 12 {
		return nil, cut(20)
	}
	if version := binary.LittleEndian.Uint32(head[4:]); version != 2 {
		return nil, wrongVersion(fmt.Sprint(version))
	}
	end := int64(binary.LittleEndian.Uint32(head[8:]))
	if end > r.Size() {
		return nil, cut(end)
	}
	var text *io.SectionReader
	for at := int64(12); at+8 <= end && f.binary == nil; {
		chunk, err := readStart(io.NewSectionReader(r, at, 8), 8)
		if err != nil {
			return nil, err
		}
		size := int64(binary.LittleEndian.Uint32(chunk))
		if at+8+size > r.Size() {
			return nil, cut(at + 8 + size)
		}
		body := io.NewSectionReader(r, at+8, size)
		switch kind := string(chunk[4:]); {
		case text == nil && kind == jsonChunk:
			text = body
		case text != nil && kind == binaryChunk:
			f.binary = body
		default:
			// The two chunks come first, and what follows them is an extension's.
			end = 0
		}
		at += 8 + size
	}
	if text == nil {
		return nil, errorf("", "is a GLB that does not start with JSON")
	}
	return text, nil
}

func wrongVersion(version string) error {
	return &cook.Problem{Text: fmt.Sprintf("is glTF version %.20q, and only 2.0 can be read", version), Fix: "export it as glTF 2.0"}
}

func (f *File) decode(text []byte) error {
	if len(text) > 0 && text[0] >= 0xEF {
		// Text editors add byte order marks, and some save UTF-16.
		if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text); err == nil {
			text = decoded
		}
	}
	text = bytes.TrimRight(text, "\x00")
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return &cook.Problem{Text: "is neither glTF nor GLB", Fix: "export it as glTF 2.0"}
	}
	err := json.Unmarshal(text, &f.Document)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(syntax.Error(), "unexpected end") {
			return errorf("", "is cut short: its JSON does not end")
		}
		before := text[:max(syntax.Offset-1, 0)]
		line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
		return errorf(cook.Line(line, column), "bad JSON: %v", syntax)
	}
	// Another version has other types, and is the cause of any error in them.
	switch a := f.Asset; {
	case a.Version != "" && a.Version != "2" && !strings.HasPrefix(a.Version, "2."):
		return wrongVersion(a.Version)
	case a.MinVersion != "" && a.MinVersion != "2.0":
		return wrongVersion(a.MinVersion)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errorf(wrong.Field, "found %s where glTF has %s", wrong.Value, describe(wrong.Type))
	}
	if err == nil && f.Asset.Version == "" {
		return &cook.Problem{Text: "is JSON but not glTF: it has no asset.version", Fix: "export it as glTF 2.0"}
	}
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int64:
		return "a whole number"
	case reflect.Float32, reflect.Float64:
		return "a number that fits a float"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	}
	return "an object"
}

// Load finds the buffers, which are read as they are needed. It calls external for
// each one that is a file of its own, in order.
func (f *File) Load(external func(buffer int) *io.SectionReader) error {
	f.sources, f.buffers = make([]*io.SectionReader, len(f.Buffers)), make([][]byte, len(f.Buffers))
	f.arrays, f.views = map[Int]*array{}, map[Int][]byte{}
	for i, b := range f.Buffers {
		where := Place("buffer", i, "")
		var source *io.SectionReader
		switch {
		case b.fallback:
			continue
		case b.External():
			source = external(i)
		case b.URI != "":
			data, err := decodeDataURI(where, b.URI)
			if err != nil {
				return err
			}
			source = inMemory(data)
		case i == 0 && f.binary != nil:
			source = f.binary
		default:
			continue // an error only if something reads it
		}
		if source.Size() < int64(b.ByteLength) {
			holder := "its data"
			if b.External() {
				holder = fmt.Sprintf("%q", b.URI)
			}
			return errorf(where, "%s is cut short: it has %d bytes and needs %d", holder, source.Size(), b.ByteLength)
		}
		f.sources[i] = source
		f.loaded += int64(b.ByteLength)
	}
	return nil
}

// ImageBytes returns the file that an image which is not external embeds.
func (f *File) ImageBytes(index int) ([]byte, error) {
	image := &f.Images[index]
	if image.BufferView != nil {
		return f.view(*image.BufferView)
	}
	return decodeDataURI(Place("image", index, ""), image.URI)
}

// PeekImage is ImageBytes for a file that is not loaded. It returns nil for an
// image that is damaged or lies in another file.
func (f *File) PeekImage(index int) *io.SectionReader {
	image := &f.Images[index]
	if image.BufferView != nil {
		v := f.BufferViews[*image.BufferView]
		if v.Buffer != 0 || f.Buffers[0].URI != "" || f.binary == nil || v.compressed() != nil {
			return nil
		}
		return io.NewSectionReader(f.binary, int64(v.ByteOffset), int64(v.ByteLength))
	}
	data, err := decodeDataURI("", image.URI)
	if err != nil || image.External() {
		return nil
	}
	return inMemory(data)
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}
