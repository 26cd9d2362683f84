// Code generated from sample.schema. DO NOT EDIT.

package cooked

// Comments stay text: */ /* ??/
// + build ignore
type SampleColor uint8

// The values of SampleColor.
const (
	SampleColorRed  SampleColor = 1
	SampleColorBlue SampleColor = 7
)

var namesOfSampleColor = map[SampleColor]string{
	SampleColorRed:  "red",
	SampleColorBlue: "blue",
}

func (v SampleColor) String() string { return nameOf(v, namesOfSampleColor) }

// ParseSampleColor returns the value that the schema calls name.
func ParseSampleColor(name string) (SampleColor, bool) { return valueOf(name, namesOfSampleColor) }

type SampleBits uint64

// The values of SampleBits.
const (
	SampleBitsLow  SampleBits = 1
	SampleBitsHigh SampleBits = 9223372036854775808
)

type SampleVertex struct {
	Position [3]float32
	Bone     uint16
	Weights  [2]uint8
	Id       uint64
}

type SampleTree struct {
	Label    string
	Children []SampleTree
}

// At most one field of SampleShape is set.
type SampleShape struct {
	// From 0 to 1e3.
	Radius *float64
	Name   *string
	Tree   **SampleTree
	Pair   *[2]uint8
}

type SampleLevel struct {
	Data Bulk[uint8]
}

type SampleVitals struct {
	Health int32
	Tags   []string
}

// DefaultSampleVitals returns the schema's defaults, with no reference set.
func DefaultSampleVitals() SampleVitals {
	return SampleVitals{
		Health: 100,
	}
}

type Sample struct {
	On bool
	// From -9223372036854775808 to -1.
	Big   int64
	Color SampleColor
	Bits  SampleBits
	// From 0 to 0.1.
	Class float32
	// From 0 to 9.
	Grid [2][2]uint16
	// The slot of its sample.
	Links    [2]Ref
	Title    string
	Rows     [][]int16
	Switches [][2]bool
	Maybe    *uint32
	Shapes   []SampleShape
	Vertices Bulk[SampleVertex]
	Levels   []SampleLevel
	State    SampleVitals
	Note     string
	Stream   Bulk[[3]uint16]
}

// DefaultSample returns the schema's defaults, with no reference set.
func DefaultSample() Sample {
	return Sample{
		On:    true,
		Big:   -5,
		Color: SampleColorBlue,
		Bits:  9223372036854775809,
		Class: 0.1,
		Grid:  [2][2]uint16{[2]uint16{1, 2}, [2]uint16{3, 4}},
		Links: func() (a [2]Ref) {
			for i := range a {
				a[i] = NoRef
			}
			return a
		}(),
		Title: "say \"hi\"\n",
		State: DefaultSampleVitals(),
	}
}

var kindOfSample = addKind("sample.schema", "Sample", 0x54534554)

func (*Sample) kind() *kind { return kindOfSample }

// ReadSample validates and reads an asset of either byte order. Its bulk items
// may share data's memory.
func ReadSample(data []byte) (*Sample, error) { return read(data, new(Sample)) }

func init() {
	sources["sample.schema"] = "" +
		"enum SampleColor: u8 { red = 1, blue = 0x7 }\n" +
		"flags SampleBits: u64 { low = 1, high = 0x8000000000000000 }\n" +
		"struct SampleVertex { position: [3]f32, bone: u16, weights: [2]u8, id: u64 }\n" +
		"struct SampleTree { label: string, children: []SampleTree }\n" +
		"union SampleShape { radius: f64 @range(0, 1e3), name: string, tree: ?SampleTree, pair: [2]u8 }\n" +
		"struct SampleLevel { data: bulk u8 @temporary }\n" +
		"struct SampleVitals { health: i32 = 100, tags: []string }\n" +
		"asset Sample \"TEST\" version 2 {\n" +
		"on: bool = true\n" +
		"big: i64 @range(-9223372036854775808, -1) = -5\n" +
		"color: SampleColor = blue\n" +
		"bits: SampleBits = [low, high]\n" +
		"class: f32 @range(0, 0.1) = 0.1\n" +
		"grid: [2][2]u16 @range(0, 9) = [[1, 2], [3, 4]]\n" +
		"links: [2]ref Sample\n" +
		"title: string = \"say \\\"hi\\\"\\n\"\n" +
		"rows: [][]i16\n" +
		"switches: [][2]bool\n" +
		"maybe: ?u32\n" +
		"shapes: []SampleShape\n" +
		"vertices: bulk SampleVertex\n" +
		"levels: []SampleLevel @reversed\n" +
		"state: SampleVitals @dynamic\n" +
		"note: string @temporary\n" +
		"stream: bulk [3]u16 @temporary\n" +
		"}\n" +
		""
}
