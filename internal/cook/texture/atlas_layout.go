package texture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cook/texture/internal/rectpack"
	"github.com/abuild/abuild/internal/cooked"
)

// atlasLayoutCooker takes the scans, and writes the atlas and its pages' plans.
var atlasLayoutCooker = &cook.Cooker{
	Name: "atlas_layout", Kind: "Atlas", Prepare: prepareAtlas, Cook: cookLayout,
	Estimate: func(job *cook.Job) int64 {
		total := int64(leastMemory)
		for _, scan := range job.Inputs {
			total += 16 * scan.Size()
		}
		return total
	},
}

// pagePlan gives atlas_page its inputs, as numbers of sprites, and its option "page".
type pagePlan struct {
	Sprites []int `json:"sprites"`
	Page    page  `json:"page"`
}

func cookLayout(job *cook.Job) error {
	var o atlasOptions
	if err := job.Start(len(job.Inputs), 2, &o); err != nil {
		return err
	}
	var sprites []sprite
	for _, scan := range job.Inputs {
		var some []sprite
		err := json.NewDecoder(io.NewSectionReader(scan, 0, scan.Size())).Decode(&some)
		if err != nil || slices.ContainsFunc(some, func(s sprite) bool { return s.Kept.Dx() < 0 || s.Kept.Dy() < 0 }) {
			return errors.New("an input is not what atlas_scan writes")
		}
		sprites = append(sprites, some...)
	}
	atlas, pages, err := o.layOut(sprites)
	if err != nil {
		return err
	}
	if err := o.write(job.Outputs[0], atlas); err != nil {
		return err
	}
	return cook.WriteJSON(job.Outputs[1], pages)
}

func (o atlasOptions) write(out io.WriterAt, atlas *cooked.Atlas) error {
	return cooked.Write(out, atlas, o.Texture.Order)
}

// grid is what keeps sprites apart. Each has a cell to itself, in which it starts
// on a block, and on a texel of every mip.
type grid struct {
	padding int
	levels  int
	unit    int // a page's sides divide by this
	step    int // and the places of cells and sprites by this
	side    int // the most that a page has
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (o atlasOptions) newGrid(f format) grid {
	g := grid{padding: o.Padding, levels: 1}
	if o.Texture.Mips {
		// The last mip is the one in which the padding has shrunk to a texel.
		g.levels = min(bits.Len(uint(max(o.Padding, 2))), bits.Len(uint(o.Texture.MaxSize)))
	}
	g.unit = max(1<<(g.levels-1), f.multiple)
	for g.step = g.unit; g.step%f.cooked.Block().Width != 0; {
		g.step += g.unit
	}
	g.side = max(o.Texture.MaxSize/g.unit, 1) * g.unit
	return g
}

// span returns, along one axis, where a sprite starts in its cell and how long that
// is. One too long for its padding has the page to itself that way, and needs none.
func (g grid) span(length int) (start, cell, steps int) {
	start = roundUp(g.padding, g.step)
	if cell = roundUp(start+length+g.padding, g.step); cell <= g.side {
		return start, cell, cell / g.step
	}
	return 0, min(roundUp(length+g.padding, g.unit), g.side), max(g.side/g.step, 1)
}

func (o atlasOptions) layOut(sprites []sprite) (*cooked.Atlas, []pagePlan, error) {
	type content struct {
		size   image.Point
		digest string
	}
	var distinct []int // the first sprite with each content
	indexOf := map[content]int{}
	blank, longest := page{Cells: []cell{}}, 0
	for i, s := range sprites {
		c := content{s.Kept.Size(), s.Digest}
		if _, seen := indexOf[c]; !seen && !s.Kept.Empty() {
			indexOf[c], distinct = len(distinct), append(distinct, i)
		}
		blank.HDR, blank.Alpha, longest = blank.HDR || s.HDR, blank.Alpha || s.Alpha, max(longest, c.size.X, c.size.Y)
	}
	blank.Alpha = blank.Alpha || len(distinct) == 0
	settled := o.Texture.settle(&picture{hdr: blank.HDR}, blank.Alpha)
	g := o.newGrid(formats[settled.Format])
	_, longestCell, _ := g.span(longest)
	if o.PageSide < o.Texture.MaxSize {
		g.side = min(g.side, roundUp(max(o.PageSide/g.step*g.step, longestCell), g.step))
	}
	blank.Size, blank.Levels = image.Pt(g.unit, g.unit), g.levels

	cells, sizes := make([]cell, len(distinct)), make([]rectpack.Size, len(distinct))
	for i, first := range distinct {
		c, size := &cells[i], sprites[first].Kept.Size()
		if size.X > g.side || size.Y > g.side {
			return nil, nil, &cook.Problem{
				Input: first,
				Text:  fmt.Sprintf("the sprite %s needs %d×%d texels, and a page has at most %d a side", o.name(first), size.X, size.Y, g.side),
				Fix:   "scale it down, take it out of the atlas, or raise max_size if the platform allows more",
			}
		}
		c.From = sprites[first].Kept
		c.Start.X, c.Area.Max.X, sizes[i].Width = g.span(size.X)
		c.Start.Y, c.Area.Max.Y, sizes[i].Height = g.span(size.Y)
	}
	places := rectpack.Pack(sizes, max(g.side/g.step, 1))
	pages := []pagePlan{{[]int{}, blank}}
	for i, place := range places {
		for len(pages) <= place.Page {
			pages = append(pages, pagePlan{Page: blank})
		}
		c, p := &cells[i], &pages[place.Page]
		c.Area = c.Area.Add(image.Pt(place.X, place.Y).Mul(g.step))
		p.Sprites, p.Page.Cells = append(p.Sprites, distinct[i]), append(p.Page.Cells, *c)
		p.Page.Size = image.Pt(max(p.Page.Size.X, c.Area.Max.X), max(p.Page.Size.Y, c.Area.Max.Y))
	}

	atlas := new(cooked.Atlas)
	for i, p := range pages {
		atlas.Pages = append(atlas.Pages, cooked.AtlasPage{Texture: cooked.Ref(i), Width: uint32(p.Page.Size.X), Height: uint32(p.Page.Size.Y)})
	}
	for i, s := range sprites {
		entry := cooked.AtlasSprite{Name: o.name(i), SourceWidth: uint32(s.Source.X), SourceHeight: uint32(s.Source.Y)}
		if k, placed := indexOf[content{s.Kept.Size(), s.Digest}]; placed {
			at := cells[k].Area.Min.Add(cells[k].Start)
			entry.Page, entry.X, entry.Y = uint32(places[k].Page), uint32(at.X), uint32(at.Y)
			entry.Width, entry.Height = uint32(s.Kept.Dx()), uint32(s.Kept.Dy())
			entry.OffsetX, entry.OffsetY = uint32(s.Kept.Min.X), uint32(s.Kept.Min.Y)
		}
		atlas.Sprites = append(atlas.Sprites, entry)
	}
	return atlas, pages, index(atlas)
}

// index sorts the sprites and makes their keys: the name, then the name without its
// extension, without its folders, and without both. A text belongs to the first of
// these forms that gives it, and is no key if two sprites give it in that form.
func index(atlas *cooked.Atlas) error {
	sprites := atlas.Sprites
	slices.SortFunc(sprites, func(a, b cooked.AtlasSprite) int { return cmp.Compare(a.Name, b.Name) })
	type claim struct {
		key    cooked.AtlasKey
		form   int
		shared bool
	}
	claims := map[string]claim{}
	for i, s := range sprites {
		if i > 0 && s.Name == sprites[i-1].Name {
			return &cook.Problem{Text: "two sprites are named " + s.Name, Fix: "rename one of the files"}
		}
		if len(s.Name) > math.MaxUint16 {
			return fmt.Errorf("a sprite's name has %d bytes, past the limit of %d", len(s.Name), math.MaxUint16)
		}
		base, stem := strings.LastIndex(s.Name, "/")+1, len(s.Name)-len(path.Ext(s.Name))
		for form, part := range [][2]int{{0, len(s.Name)}, {0, stem}, {base, len(s.Name)}, {base, stem}} {
			text := s.Name[part[0]:part[1]]
			if other, taken := claims[text]; !taken || form < other.form {
				claims[text] = claim{key: cooked.AtlasKey{Sprite: uint32(i), Start: uint16(part[0]), End: uint16(part[1])}, form: form}
			} else if form == other.form {
				claims[text] = claim{form: form, shared: true}
			}
		}
	}
	for _, text := range names(claims) {
		if c := claims[text]; !c.shared && text != "" {
			atlas.Keys = append(atlas.Keys, c.key)
		}
	}
	return nil
}
