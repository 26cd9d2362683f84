package meshopt

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

type sample struct {
	Stream
	Data, Want []byte
}

func samples(t testing.TB) (all []sample) {
	out, err := exec.Command(testenv.Program(t, "node"), "testdata/streams.mjs", testenv.NodeModule(t, "meshoptimizer")).Output()
	if err == nil {
		err = json.Unmarshal(out, &all)
	}
	if err != nil || len(all) == 0 {
		t.Fatalf("no samples from meshoptimizer: %v", err)
	}
	return all
}

func TestAgreesWithMeshoptimizer(t *testing.T) {
	for _, s := range samples(t) {
		got, err := s.Decode(s.Data)
		if err != nil {
			t.Fatalf("%+v: %v", s.Stream, err)
		}
		if s.Filter == "NONE" || s.Filter == "EXPONENTIAL" {
			if !bytes.Equal(got, s.Want) {
				t.Errorf("%+v, starting with %#x, decodes differently", s.Stream, s.Data[0])
			}
			continue
		}
		// The specification lets these filters differ by one.
		for at := 0; at < len(got); at += s.Stride {
			got, want := signed(got[at:][:s.Stride]), signed(s.Want[at:][:s.Stride])
			if !slices.EqualFunc(got[:], want[:], func(a, b int32) bool { return (a-b+1)&(1<<(2*s.Stride)-1) <= 2 }) {
				t.Fatalf("%+v: got %v, want %v", s.Stream, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	attributes := append([]byte{0xA0}, make([]byte, 4+32)...) // one group of zeros in each of four planes
	one := Stream{Mode: Attributes, Count: 1, Stride: 4}
	if _, err := one.Decode(attributes); err != nil {
		t.Fatal(err)
	}
	for want, s := range map[string]sample{
		"cut short":                       {Stream: one, Data: attributes[:36]},
		"damaged":                         {Stream: one, Data: append(attributes[:37:37], 0)},
		"unknown byte 0xA2":               {Stream: one, Data: []byte{0xA2}},
		"37 bytes cannot hold 1000000000": {Stream: Stream{Mode: Attributes, Count: 1e9, Stride: 256}, Data: attributes},
		"37 bytes cannot hold 300":        {Stream: Stream{Mode: Triangles, Count: 300, Stride: 2}, Data: attributes},
		"1 elements of 6 bytes":           {Stream: Stream{Mode: Attributes, Count: 1, Stride: 6}, Data: attributes},
		`"QUATERNION" cannot apply`:       {Stream: Stream{Mode: Attributes, Filter: "QUATERNION", Count: 1, Stride: 4}, Data: attributes},
	} {
		if _, err := s.Decode(s.Data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	modes, filters := []string{Attributes, Triangles, Indices}, []string{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}
	for _, s := range samples(f) {
		if len(s.Data) < 1500 {
			f.Add(uint8(slices.Index(modes, s.Mode)), uint8(slices.Index(filters, s.Filter)), int32(s.Count), int16(s.Stride), s.Data)
		}
	}
	f.Fuzz(func(t *testing.T, mode, filter uint8, count int32, stride int16, data []byte) {
		s := Stream{Mode: modes[mode%3], Filter: filters[filter%5], Count: int(count), Stride: int(stride)}
		if out, err := s.Decode(data); err == nil && (len(out) != s.Count*s.Stride || len(out) > 1024*len(data)) {
			t.Fatalf("%+v gave %d bytes from %d", s, len(out), len(data))
		}
	})
}
