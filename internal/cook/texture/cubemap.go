package texture

import (
	"encoding/json"
	"fmt"
	"image"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/mip"
	"github.com/abuild/abuild/internal/cook/texture/internal/raster"
)

// cubemapCooker takes the faces +X, -X, +Y, -Y, +Z and -Z, or one image of them all.
var cubemapCooker = ofOnePicture("cubemap", "Cubemap", prepareCubemap, openCubemap)

const cubeFaces = 6

func prepareCubemap(raw []byte, platform cook.Platform) ([]byte, error) {
	o, err := prepareWith(raw, platform, nil, nil)
	if err != nil {
		return nil, err
	}
	o.Wrap = "clamp" // Beyond a face's edge lies another face, never its own far side.
	return json.Marshal(o)
}

// net is a way to unfold a cube: the cell of each face in a grid.
type net struct {
	columns, rows int
	cells         [cubeFaces]image.Point
	turnedBack    bool // -Z is upside down
}

var nets = []net{
	{4, 3, [cubeFaces]image.Point{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}, false},
	{3, 4, [cubeFaces]image.Point{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {1, 3}}, true},
	{6, 1, [cubeFaces]image.Point{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}, false},
	{1, 6, [cubeFaces]image.Point{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}}, false},
}

func openCubemap(job *cook.Job) (o options, cube *picture, err error) {
	if err := cook.DecodeOptions(job.Options, &o); err != nil {
		return o, nil, err
	}
	switch len(job.Inputs) {
	case 1:
		cube, err = openUnfolded(job, o)
	case cubeFaces:
		cube, err = openFaces(job, o)
	default:
		err = &cook.Problem{Input: -1, Text: fmt.Sprintf("a cube map cannot be made of %d images", len(job.Inputs)), Fix: "give six faces, or one panorama, cross or strip"}
	}
	return o, cube, err
}

func openFaces(job *cook.Job, o options) (*picture, error) {
	faces, err := openSources(job, o)
	if err != nil {
		return nil, err
	}
	// The odd one out is at fault, even if it comes first.
	votes, side := map[int]int{}, 0
	for i, face := range faces.pictures {
		if face.width != face.height {
			return nil, &cook.Problem{Input: i, Text: fmt.Sprintf("is %d×%d, and a cube map's face must be square", face.width, face.height), Fix: "crop or scale it"}
		}
		if votes[face.width]++; votes[face.width] > votes[side] {
			side = face.width
		}
	}
	for i, face := range faces.pictures {
		if face.width != side {
			return nil, &cook.Problem{
				Input: i,
				Text:  fmt.Sprintf("is %d×%[1]d, and another face of its cube map is %d×%[2]d", face.width, side),
				Fix:   "make all six faces one size",
			}
		}
	}
	cube := &picture{width: side, height: side, faces: cubeFaces, boxMips: true, hdr: faces.hdr, opaque: faces.opaque, memory: faces.memory()}
	cube.paint(
		func(i int) (raster.Image[uint8], error) { return read[uint8](faces.pictures[i], o.isSRGB()) },
		func(i int) (raster.Image[uint16], error) { return read[uint16](faces.pictures[i], o.isSRGB()) },
	)
	return cube, nil
}

func openUnfolded(job *cook.Job, o options) (*picture, error) {
	src, err := openPicture(job, 0, o)
	if err != nil || src.faces == cubeFaces {
		return src, err
	}
	if src.count() > 1 {
		return nil, &cook.Problem{Text: "is an array of images, and no cube map", Fix: "save it as a cube map, or as six files"}
	}
	cube := &picture{faces: cubeFaces, boxMips: true, hdr: src.hdr, opaque: src.opaque}
	resize := func(side int) {
		cube.width, cube.height, cube.memory = side, side, src.memory+texelBytes(side, side, src.hdr)
	}
	for _, n := range nets {
		if side := src.width / n.columns; src.width == side*n.columns && src.height == side*n.rows {
			resize(side)
			cube.paint(cutFaces[uint8](src, n), cutFaces[uint16](src, n))
			return cube, nil
		}
	}
	// A panorama is often a few texels off 2:1.
	if off := src.width - 2*src.height; max(off, -off) > src.width/50 {
		return nil, &cook.Problem{
			Text: fmt.Sprintf("is %d×%d, which is no shape that holds a whole cube map", src.width, src.height),
			Fix:  "give a 2:1 panorama, a 4:3 or 3:4 cross, a 6:1 or 1:6 strip, or six square faces",
		}
	}
	// Projecting at the texture's own size spares a second filter.
	resize((src.width + 3) / 4)
	p, err := newPlan(o, cube, false)
	if err != nil {
		return nil, err
	}
	resize(p.width)
	filter := mip.Filter{SRGB: p.usage.color, Opacity: p.Opacity, Threads: job.Threads}
	cube.paint(projectFaces[uint8](src, p.width, filter), projectFaces[uint16](src, p.width, filter))
	return cube, nil
}

func cutFaces[V raster.Value](src *picture, n net) func(int) (raster.Image[V], error) {
	var whole raster.Image[V]
	return func(i int) (face raster.Image[V], err error) {
		if whole.Pix == nil {
			if whole, err = read[V](src, false); err != nil {
				return face, err
			}
		}
		side := whole.Width / n.columns
		face = whole.Part(image.Rect(0, 0, side, side).Add(n.cells[i].Mul(side))).Clone()
		if n.turnedBack && i == cubeFaces-1 {
			face.TurnOver()
		}
		return face, nil
	}
}

func projectFaces[V raster.Value](src *picture, side int, filter mip.Filter) func(int) (raster.Image[V], error) {
	var panorama *raster.Panorama[V]
	return func(i int) (raster.Image[V], error) {
		if panorama == nil {
			whole, err := read[V](src, false)
			if err != nil {
				return whole, err
			}
			panorama = raster.NewPanorama(whole, side, filter)
		}
		return panorama.Face(i), nil
	}
}
