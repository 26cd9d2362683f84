package psd

import (
	"errors"
	"fmt"
	"image"
)

const (
	// mostNesting is twice what Photoshop allows.
	mostNesting = 20
	// mostWorkPerByte bounds the texels blended for each byte of the file, so that
	// empty groups cannot make a small file slow.
	mostWorkPerByte = 4096
)

// layerTree returns the visible layers of the top level, from the bottom up, each
// with its children and the layers clipped to it.
func (d *Document) layerTree() ([]*layer, error) {
	records, err := d.readLayers()
	if err != nil {
		return nil, err
	}
	open := [][]*layer{nil}
	for _, l := range records {
		top := len(open) - 1
		switch {
		case l.kind == groupStart && top == mostNesting:
			return nil, NeedsMerged(fmt.Sprintf("its groups are nested more than %d deep", mostNesting))
		case l.kind == groupStart:
			open = append(open, nil)
			continue
		case l.isGroup() && top == 0:
			return nil, errors.New("a group of layers has no start")
		case l.isGroup():
			l.children, open, top = open[top], open[:top], top-1
		}
		if below := open[top]; l.clipped && len(below) > 0 {
			base := below[len(below)-1]
			base.clipees = append(base.clipees, l)
		} else {
			open[top] = append(open[top], l)
		}
	}
	if len(open) > 1 {
		return nil, errors.New("a group of layers has no end")
	}
	var work int64
	layers, err := d.prune(open[0], &work)
	if err == nil && work > mostWorkPerByte*d.size {
		err = NeedsMerged("its layers are too many for its size")
	}
	return layers, err
}

// prune drops what cannot be seen, and checks that we can draw the rest.
func (d *Document) prune(layers []*layer, work *int64) (visible []*layer, err error) {
	for _, l := range layers {
		if l.hidden || l.opacity == 0 {
			continue
		}
		if l.children, err = d.prune(l.children, work); err != nil {
			return nil, err
		}
		if l.clipees, err = d.prune(l.clipees, work); err != nil {
			return nil, err
		}
		if obstacle := d.obstacle(l); obstacle != "" {
			return nil, NeedsMerged(fmt.Sprintf("its layer %q has %s", l.name, obstacle))
		}
		if canvas := image.Rect(0, 0, d.Width, d.Height); l.solid != nil {
			l.bounds = canvas
		} else if !l.isGroup() {
			l.bounds = l.rect.Intersect(canvas)
		}
		for _, child := range l.children {
			l.bounds = l.bounds.Union(child.bounds)
		}
		if l.bounds.Empty() {
			continue
		}
		for id := range d.colors {
			if !l.isGroup() && l.solid == nil && l.channel(id) == nil {
				return nil, fmt.Errorf("layer %q lacks a color channel", l.name)
			}
		}
		*work += int64(l.bounds.Dx()) * int64(l.bounds.Dy())
		visible = append(visible, l)
	}
	return visible, nil
}

func (d *Document) obstacle(l *layer) string {
	mode, known := blendModes[l.blend]
	switch {
	case l.obstacle != "":
		return l.obstacle
	case d.mode == bitmap || d.mode == indexed:
		return "a color mode in which layers do not blend"
	case l.solid != nil && (d.mode != rgb || d.HDR()):
		return "a color fill in this color mode and depth"
	case !known:
		return fmt.Sprintf("the blend mode %q", l.blend)
	case mode.mix != nil && (d.mode == cmyk || d.mode == lab || d.HDR() && !mode.unbounded), mode.whole != nil && (d.mode != rgb || d.HDR()):
		return fmt.Sprintf("the blend mode %q in this color mode and depth", l.blend)
	case l.fill < 1 && (mode.ownFill || len(l.clipees) > 0 || l.blend == passThrough):
		return "a fill opacity that does not act as opacity"
	case l.clipsSeparately && len(l.clipees) > 0:
		return "Blend Clipped Layers as Group turned off"
	}
	return ""
}
