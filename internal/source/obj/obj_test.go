package obj

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/abuild/abuild/internal/source/gltf"
)

func read(text string) (m *Model, all []*gltf.Geometry, err error) {
	if m, err = Parse([]byte(text)); err == nil {
		err = m.Geometries(func(_ *Draw, g *gltf.Geometry) { all = append(all, g) })
	}
	return m, all, err
}

func mustRead(t *testing.T, text string) (*Model, []*gltf.Geometry) {
	t.Helper()
	m, all, err := read(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return m, all
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

const (
	square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
	tile   = "o Café #2\n" + square + "vt 0.25 0.75\nvn 0 0 1\nusemtl Red paint\nf 1/1/1 2/1/1 3/1/1 4/1/1\n"
)

func asUTF16(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestEveryWayOfWritingAFileReadsTheSame(t *testing.T) {
	_, want := mustRead(t, tile)
	expect(t, []any{want[0].Indices, want[0].Values(gltf.TexCoord, 0)[:2], want[0].Values(gltf.Normal, 0)[:3]}, "[[0 1 2 0 2 3] [0.25 0.25] [0 0 1]]")
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(tile) }
	for _, text := range []string{
		with("\n", "\r\n"), with("\n", "\r"), with("\n", " \t\n\n  "), with("v ", "v\t", "1 ", "1 \t "), strings.TrimSpace(tile), tile + "\x1a",
		"\ufeff" + tile, tile + "\ufeff# joined to another\n", with("é", "\xe9"),
		asUTF16(binary.LittleEndian, "\ufeff"+tile), asUTF16(binary.BigEndian, "\ufeff"+tile), asUTF16(binary.LittleEndian, tile), asUTF16(binary.BigEndian, tile),
		with("2/1/1 ", "2/1/1\\\r\n \\\n"), "# C:\\models\\\n" + tile, with("1\n", "1 # note\n"), with("v 1 0 0", "v 1 0 0.# note"),
		with("f 1/1/1 2/1/1", "f -4/-1/-1 -3/+1/1"), with("0.25 0.75", "2.5e-1 +.75 0"), with("0.25", "0,25"), with("v 1 1 0", "v 1. 1.00000000000000000001 0 1"),
		"o Café #2\nusemtl Red paint\nf 1/1/1 2/1/1 3/1/1 4/1/1\n" + square + "vt 0.25 0.75\nvn 0 0 1\n",
	} {
		m, got := mustRead(t, text)
		if !reflect.DeepEqual(got, want) || m.Objects[0].Name != "Café #2" || m.Objects[0].Draws[0].Material != "Red paint" || len(m.Warnings) > 0 {
			t.Errorf("%q gives %v of %+v, with %v", text, got[0], m.Objects[0], m.Warnings)
		}
	}
}

func TestNumbersAreThoseOfStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		text := strconv.FormatFloat(r.NormFloat64()*math.Pow(10, float64(r.IntN(12)-4)), 'f', r.IntN(14), 64)
		want, _ := strconv.ParseFloat(text, 32)
		if got, ok := number([]byte(text)); !ok || got != float32(want) {
			t.Fatalf("%s gives %v, want %v", text, got, want)
		}
	}
}

func TestObjectsGroupsLinesAndPoints(t *testing.T) {
	m, all := mustRead(t, square+"g default\ng a\nf 1 2 3\ng b\nl 1 2 3\np 4 1\ng a\nf 1 3 4\nusemtl x\nf 1 2 4\no c\ng d\nf 1 2 3\ng e\nf 1 2 3\nf 1 2\nfrob\n")
	var got []string
	for _, o := range m.Objects {
		for _, d := range o.Draws {
			got = append(got, fmt.Sprint(o.Name, ":", d.Material, all[len(got)].Mode, all[len(got)].Indices))
		}
	}
	expect(t, got, "[a:4 [0 1 2 0 2 3] a:x4 [0 1 2] b:1 [0 1 1 2] b:0 [0 1] c:x4 [0 1 2 0 1 2]]")
	expect(t, []int{m.Warnings[0].Line, m.Warnings[1].Line}, "[20 21]")
	_, all = mustRead(t, square)
	expect(t, []any{all[0].Mode, all[0].Indices}, "[0 [0 1 2 3]]")
}

func TestSmoothingGroups(t *testing.T) {
	// Two faces at a right angle, of which one is cut in two at the first vertex.
	const roof = square + "v 0 0 -1\nv 0 1 -1\ns %s\nf 1 2 3\nf 1 3 4\ns %s\nusemtl other\nf 1 4 6 5\n"
	for groups, want := range map[[2]string]string{{"1", "1"}: "[-0.707 0.000 0.707]", {"1", "2"}: "[0.000 0.000 1.000]", {"off", "0"}: "[]"} {
		_, all := mustRead(t, fmt.Sprintf(roof, groups[0], groups[1]))
		normals := all[0].Values(gltf.Normal, 0)
		expect(t, fmt.Sprintf("%.3f", normals[:min(3, len(normals))]), want)
	}
	_, all := mustRead(t, square+"vn 1 0 0\nf 1//1 2//1 3//1\nf 1 3 4\n")
	expect(t, all[0].Values(gltf.Normal, 0)[6:12], "[1 0 0 0 0 1]")
}

func TestColors(t *testing.T) {
	const want = "[1.000 0.216 0.000 1.000 1.000 1.000 1.000 1.000]"
	for _, text := range []string{"v 0 0 0 1 0.502 0\nv 1 0 0\n", "v 0 0 0 255 128 0\nv 1 0 0 255 255 255 255\n", "v 0 0 0\nv 1 0 0\n#MRGB 00ff8000\n#MRGB ffffffff\n"} {
		_, all := mustRead(t, text)
		expect(t, fmt.Sprintf("%.3f", all[0].Values(gltf.Color, 0)), want)
	}
	for i := 11; i < 256; i++ {
		if got, want := linear(float64(i)/255), math.Pow((float64(i)/255+0.055)/1.055, 2.4); math.Abs(float64(got)/want-1) > 1e-6 {
			t.Errorf("%d gives %v, want %v", i, got, want)
		}
	}
}

func TestTrianglesCoverAPolygonOnce(t *testing.T) {
	polygons := [][][2]float64{
		{{0, 0}, {2, 1}, {4, 0}, {2, 3}},
		{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}},
		{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}, // with a hole
		{{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}},
	}
	for r := rand.New(rand.NewPCG(2, 2)); len(polygons) < 30; {
		star := make([][2]float64, 5+r.IntN(20))
		for i := range star {
			y, x := math.Sincos(2 * math.Pi * float64(i) / float64(len(star)))
			radius := 20 + 80*r.Float64()
			star[i] = [2]float64{math.Round(x * radius), math.Round(y * radius)}
		}
		polygons = append(polygons, star)
	}
	for _, polygon := range polygons {
		for first := range polygon {
			// It faces down, and is not flat.
			var text, face string
			left := 0.0
			for i, p := range polygon {
				q := polygon[(i+1)%len(polygon)]
				left += p[0]*q[1] - p[1]*q[0]
				text, face = text+fmt.Sprintln("v", p[0], p[0]*p[1]/10000, p[1]), face+fmt.Sprint(" ", (first+i)%len(polygon)+1)
			}
			_, all := mustRead(t, text+"f"+face)
			p := all[0].Values(gltf.Position, 0)
			for v := range slices.Chunk(all[0].Indices, 3) {
				a, b, c := p[3*v[0]:], p[3*v[1]:], p[3*v[2]:]
				left -= math.Abs(float64((b[0]-a[0])*(c[2]-a[2]) - (b[2]-a[2])*(c[0]-a[0])))
			}
			if left != 0 || len(all[0].Indices) != 3*(len(polygon)-2) {
				t.Fatalf("%v from corner %d gives %v, which is off by an area of %v", polygon, first, all[0].Indices, left/2)
			}
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		square + "f 1 2 5":                       "line 5: vertex 5 is out of range: there are 4",
		square + "\r\nf 1 \\\n2 -5":              "line 6: vertex -5 is out of range: there are 4 so far",
		square + "f 0 1 2":                       "line 5: vertex 0 is out of range",
		square + "f 1 2 99999999999999999999999": "line 5: vertex 99999999999999999999999 is out",
		square + "f 1/1 2/1 3/1":                 "line 5: texture coordinate 1 is out of range",
		square + "vn 0 0 1\nf 1//1 2//1 3//2":    "line 6: normal 2 is out of range",
		square + "f 1 2 3.0":                     `line 5: "3.0" is not a corner`,
		square + "f 1 2 3/1/1/1":                 "is not a corner",
		square + "cstype bspline\ncurv 0 1 1 2":  "line 6: free-form",
		"v 0 0":                                  "line 1: v has 2 numbers, and needs 3",
		"\rv 0 0 1x":                             `line 2: "1x" is not a number`,
		"v 0 0 -":                                "is not a number",
		"v 0 nan 0":                              "line 1: the position [0 NaN 0] is not finite",
		"v 0 -1.#IND00 0":                        "is not finite",
		"v 0 1e39 0":                             "is not finite",
		"# nothing":                              "is not a Wavefront OBJ",
		"d\x86\x05\x00\x01":                      "is binary",
	} {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestLibraries(t *testing.T) {
	paths, used, err := Libraries([]byte("mtllib a b.mtl c.MTL # both\nmtllib \"sub\\d.mtl\"\nmtllib a b.mtl\nmtllib \x95\x5c.mtl\nusemtl x"))
	expect(t, []any{paths[:3], slices.Contains(paths[3].Readings, "表.mtl"), used, err}, "[[{1 [a b.mtl]} {1 [c.MTL]} {2 [sub/d.mtl]}] true true <nil>]")
}

func TestMaps(t *testing.T) {
	for line, want := range map[string]string{
		`bump -bm 0.5 -s 2 3 1 -o .5 -clamp on -imfchan l a  b.png`: "&{{2 [a  b.png]} [2 3] [0.5 0] 0.5 true}",
		`map_Bump C:\x\n.png -bm 2`:                                 "&{{2 [C:/x/n.png]} [1 1] [0 0] 2 false}",
		`BUMP -s 2 2 Map #3 - copy.png # note`:                      "&{{2 [Map #3 - copy.png]} [2 2] [0 0] 1 false}",
		`bump .`:                                                    "<nil>",
	} {
		materials, err := ParseMaterials([]byte("newmtl m\n" + line))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, materials[0].Maps["bump"], want)
	}
	for line, want := range map[string]string{"Kd 1 one 1": `"one" is not a number`, "d nan": "d is not finite", "map_Kd -s a.png": `-s needs a number, and has "a.png"`} {
		_, err := ParseMaterials([]byte("newmtl m\n" + line))
		expect(t, err, "line 2: "+want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(tile + "s 1\nf -1 -2 \\\r\n-3 1 2\nl 1 2\np 1\n#MRGB ff00ff00\nmtllib a.mtl b\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = Libraries([]byte(text))
		_, all, _ := read(text)
		for _, g := range all {
			if int(slices.Max(g.Indices)) != g.Vertices()-1 || slices.ContainsFunc(g.Values(gltf.Position, 0), func(v float32) bool { return !gltf.Finite(v) }) {
				t.Fatalf("got %v", g)
			}
		}
	})
}

func BenchmarkMillionTriangles(b *testing.B) {
	const side = 708
	var text []byte
	for i := range side * side {
		x, y := float64(i%side)/side, float64(i/side)/side
		text = fmt.Appendf(text, "v %f %f %f\nvt %[1]f %[3]f\nvn 0.0000 1.0000 0.0000\n", x, x*y, y)
		if i > side && i%side > 0 {
			text = fmt.Appendf(text, "f %d/%[1]d/%[1]d %d/%[2]d/%[2]d %d/%[3]d/%[3]d %d/%[4]d/%[4]d\n", i+1, i+1-side, i-side, i)
		}
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		m, err := Parse(text)
		if err == nil {
			err = m.Geometries(func(*Draw, *gltf.Geometry) {})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
