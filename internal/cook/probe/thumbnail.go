package probe

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"sync"

	"github.com/abuild/abuild/internal/codec"
	"github.com/abuild/abuild/internal/cooked"
)

// thumbnail returns a picture of the first layer with no side above side. A cube is
// unfolded into a cross.
func (t texels) thumbnail(side int) ([]byte, error) {
	columns, rows, cells := 1, 1, []image.Point{{}}
	if t.Faces == 6 {
		columns, rows, cells = 4, 3, []image.Point{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}
	}
	// The padding is left out.
	fullWidth, fullHeight := int(min(t.ContentWidth, t.Width)), int(min(t.ContentHeight, t.Height))
	width, height, longest := fullWidth, fullHeight, max(fullWidth, fullHeight)
	if most := max(side/columns, 1); longest > most {
		width, height = max((width*most+longest/2)/longest, 1), max((height*most+longest/2)/longest, 1)
	}
	// A box needs two texels on a side to be smooth, unless it has exactly one.
	mip := 0
	for level := range t.Mips {
		w, h := max(fullWidth>>level, 1), max(fullHeight>>level, 1)
		if w == width && h == height || w >= width && h >= height && max(w, h) >= 2*max(width, height) {
			mip = level
		}
	}
	all := image.NewNRGBA(image.Rect(0, 0, columns*width, rows*height))
	for face, at := range cells {
		cell := image.Rect(0, 0, width, height).Add(image.Pt(at.X*width, at.Y*height))
		t.shrink(all.SubImage(cell).(*image.NRGBA), mip, face, max(fullWidth>>mip, 1), max(fullHeight>>mip, 1))
	}
	return encode(all)
}

// stripTexels bounds what is decoded at once, since a large texture may have no mips.
const stripTexels = 1 << 18

// shrink fills dst with the means of boxes of the top left width×height texels of an image.
func (t texels) shrink(dst *image.NRGBA, mip, face, width, height int) {
	type box struct{ r, g, b, a, weight, count uint64 }
	size := dst.Rect.Size()
	boxes := make([]box, size.X*size.Y)
	// The alpha of data or of a normal map is one more value, and hides nothing.
	covers := t.has(cooked.TextureFlagsAlpha) && t.Usage.IsColor()
	premultiplied := t.has(cooked.TextureFlagsPremultiplied)
	step := max(stripTexels/int(t.Mips[mip].Width)/t.format.Height, 1) * t.format.Height
	for top := 0; top < height; top += step {
		strip := t.shown(mip, face, top, min(step, height-top))
		for y := range strip.Height {
			line, row := strip.Pix[y*strip.Stride:], boxes[(top+y)*size.Y/height*size.X:]
			for x := range width {
				texel, b, alpha := line[4*x:][:4], &row[x*size.X/width], uint64(255)
				if covers {
					alpha = uint64(texel[3])
				}
				weight := alpha
				if premultiplied {
					weight = 255
				}
				b.r, b.g, b.b = b.r+weight*uint64(texel[0]), b.g+weight*uint64(texel[1]), b.b+weight*uint64(texel[2])
				b.a, b.weight, b.count = b.a+alpha, b.weight+weight, b.count+1
			}
		}
	}
	for i, b := range boxes {
		texel, weight := dst.Pix[i/size.X*dst.Stride+i%size.X*4:][:4], max(b.weight, 1)
		texel[0], texel[1], texel[2] = byte((b.r+weight/2)/weight), byte((b.g+weight/2)/weight), byte((b.b+weight/2)/weight)
		if texel[3] = byte((b.a + b.count/2) / b.count); premultiplied {
			unpremultiply(texel, t.has(cooked.TextureFlagsSrgb))
		}
	}
}

func unpremultiply(texel []byte, srgb bool) {
	var linear [4]uint16
	codec.ToHalf(linear[:], texel, srgb)
	for c := 0; c < 3 && texel[3] > 0; c++ {
		linear[c] = codec.Half(min(codec.Float(linear[c])/codec.Float(linear[3]), 1))
	}
	codec.ToBytes(texel, linear[:], srgb)
}

// shown decodes rows of an image as a person would want to see them: light through the
// tone curve, one channel as grey, and a normal map with its z.
func (t texels) shown(mip, face, top, height int) codec.Image {
	width, blocks := int(t.Mips[mip].Width), t.blocks(mip, face, top, height)
	if t.format.DecodeHalf != nil {
		halves := t.format.DecodeHalf(blocks, width, height).Pix
		img := codec.NewImage(width, height)
		codec.ToBytes(img.Pix, halves, false)
		for i, curve := 0, toneCurve(); i < len(halves) && t.Usage.IsColor(); i++ {
			if i%4 != 3 {
				img.Pix[i] = byte(curve[halves[i]] * 255)
			}
		}
		return img
	}
	img := t.format.Decode(blocks, width, height)
	switch {
	case t.format.Channels == 1:
		for i := 0; i < len(img.Pix); i += 4 {
			img.Pix[i+1], img.Pix[i+2] = img.Pix[i], img.Pix[i]
		}
	case t.format.Channels == 2 && t.Usage == cooked.TextureUsageNormal:
		img.RebuildZ()
	}
	return img
}

// Up to exactTexels, a PNG is about as small as a JPEG's tables, and keeps pixel art sharp.
const (
	exactTexels = 16 * 16
	jpegQuality = 82
)

// encode returns the smaller of a PNG and, if the picture is opaque, a JPEG. It may change img.
func encode(img *image.NRGBA) ([]byte, error) {
	var lossy, exact bytes.Buffer
	switch small := len(img.Pix) <= 4*exactTexels; {
	case small:
	case img.Opaque():
		if err := jpeg.Encode(&lossy, (*image.RGBA)(img), &jpeg.Options{Quality: jpegQuality}); err != nil {
			return nil, err
		}
	default: // Five bits to a channel halve the file.
		for i, v := range img.Pix {
			img.Pix[i] = v&0xf8 | v>>5
		}
	}
	if err := (&png.Encoder{BufferPool: &pngBuffers}).Encode(&exact, img); err != nil {
		return nil, err
	}
	if lossy.Len() > 0 && lossy.Len() < exact.Len() {
		return lossy.Bytes(), nil
	}
	return exact.Bytes(), nil
}

// bufferPool spares each small picture a new compressor, which takes a megabyte.
type bufferPool struct{ pool sync.Pool }

var pngBuffers bufferPool

func (p *bufferPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }

func (p *bufferPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}
