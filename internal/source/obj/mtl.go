package obj

import (
	"bytes"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/source/gltf"
)

// Material is one entry of a library.
type Material struct {
	Name string
	// Values has three numbers for each of the keywords "kd", "ke", "d", "tr", "ns",
	// "pr" and "pm" that it gives. One number stands for all three.
	Values map[string][3]float32
	// Maps has its textures by keyword in lower case, with "bump" for "map_bump" and
	// "norm" for "map_kn".
	Maps map[string]*Map
}

// Map is a texture. It is read at Scale times the coordinates plus Offset.
type Map struct {
	Path
	Scale, Offset [2]float32
	Strength      float32 // of bumps
	Clamp         bool
}

// ParseMaterials reads an MTL file.
func ParseMaterials(data []byte) ([]*Material, error) {
	data, err := plain(data)
	if err != nil {
		return nil, err
	}
	var materials []*Material
	m := newMaterial("") // takes what comes before any name
	for s := range statements(data) {
		switch keyword := strings.ToLower(string(s.keyword)); keyword {
		case "newmtl":
			m = newMaterial(name(s.rest))
			materials = append(materials, m)
		case "kd", "ke", "d", "tr", "ns", "pr", "pm":
			err = m.readValue(keyword, s)
		case "map_kd", "map_ks", "map_ke", "map_d", "map_ns", "map_pr", "map_pm", "bump", "norm", "disp":
			err = m.readMap(keyword, s)
		case "map_bump":
			err = m.readMap("bump", s)
		case "map_kn":
			err = m.readMap("norm", s)
		}
		if err != nil {
			return nil, err
		}
	}
	return materials, nil
}

func newMaterial(name string) *Material {
	return &Material{Name: name, Values: map[string][3]float32{}, Maps: map[string]*Map{}}
}

func (m *Material) readValue(keyword string, s *statement) error {
	switch rest := *s; string(rest.word()) {
	case "spectral", "xyz":
		return &Error{Line: s.line, Text: "only RGB colours are read", Fix: "write the colour as three numbers"}
	case "-halo":
		*s = rest
	}
	var v [3]float32
	count, err := s.numbers(v[:], 1)
	if err != nil {
		return err
	}
	if count < 3 {
		v = [3]float32{v[0], v[0], v[0]}
	}
	if slices.ContainsFunc(v[:], func(x float32) bool { return !gltf.Finite(x) }) {
		return errorf(s.line, "%s is not finite", s.keyword)
	}
	m.Values[keyword] = v
	return nil
}

// optionNumbers is the most numbers that follow each option. The others take a word.
var optionNumbers = map[string]int{
	"-s": 3, "-o": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1,
	"-clamp": 0, "-blendu": 0, "-blendv": 0, "-cc": 0, "-imfchan": 0, "-type": 0, "-colorspace": 0,
}

func (m *Material) readMap(keyword string, s *statement) error {
	t := &Map{Scale: [2]float32{1, 1}, Strength: 1}
	var file []byte
	// Options belong before the name, and Maya writes them after it.
	for len(s.rest) > 0 {
		if err := t.readOptions(s); err != nil {
			return err
		}
		start := s.rest
		for len(s.rest) > 0 && !s.atOption() {
			s.word()
		}
		if file == nil {
			file = trim(start[:len(start)-len(s.rest)])
		}
	}
	if at := bytes.LastIndex(file, []byte(" #")); at > 0 && bytes.Contains(file[:at], []byte(".")) && !bytes.Contains(file[at:], []byte(".")) {
		file = trim(file[:at]) // a comment, since the name has ended in its extension
	}
	// Exporters write a bare dot or folder for a texture that has no file.
	if t.Path = newPath(s.line, file); strings.Trim(t.Readings[0], "./") != "" {
		m.Maps[keyword] = t
	}
	return nil
}

func (s *statement) atOption() bool {
	rest := *s
	_, ok := optionNumbers[string(rest.word())]
	return ok
}

func (t *Map) readOptions(s *statement) error {
	for s.atOption() {
		option := string(s.word())
		if optionNumbers[option] == 0 {
			if word := string(s.word()); option == "-clamp" {
				t.Clamp = word == "on"
			}
			continue
		}
		var values []float32
		for len(values) < optionNumbers[option] {
			rest := *s
			v, ok := number(rest.word())
			if !ok || !(v > -1e18 && v < 1e18) {
				break
			}
			values, *s = append(values, v), rest
		}
		switch {
		case len(values) == 0:
			return errorf(s.line, "%s needs a number, and has %.40q", option, s.word())
		case option == "-s":
			copy(t.Scale[:], values)
		case option == "-o":
			copy(t.Offset[:], values)
		case option == "-bm":
			t.Strength = values[0]
		}
	}
	return nil
}
