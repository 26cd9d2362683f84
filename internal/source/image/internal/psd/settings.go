package psd

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
)

const (
	// inertKeys are blocks that do not change how a layer's stored texels are drawn.
	// Text and smart objects are among them, since their rendering is stored.
	inertKeys = "lyid lnsr lspf lclr shmd fxrp lyvr infx lmgm vmgm sn2P cust vogk vowv vstk " +
		"TySh tySh Txt2 PlLd plLd SoLd SoLE PxSc"
	fillKeys       = "GdFl PtFl vscg"
	adjustmentKeys = "brit CgEd levl curv expA vibA hue  hue2 blnc blwh phfl mixr clrL nvrt post thrs grdm selc"
)

func (l *layer) readBlocks(c cursor, wide bool) {
	var filled, outlined, oldEffects, effectsKnown bool
	var solid []float32
	for key, body := range c.blocks(wide) {
		switch key {
		case "luni":
			var name []uint16
			for n := min(body.u32(), body.left()/2, 255); n > 0; n-- {
				name = append(name, uint16(body.u16()))
			}
			l.name = strings.TrimRight(string(utf16.Decode(name)), "\x00")
		case "lsct", "lsdk":
			if l.kind = body.u32(); body.left() >= 8 && l.isGroup() {
				l.blend = string(body.bytes(8)[4:])
			}
		case "iOpa":
			l.fill = float32(body.u8()) / 255
		case "clbl":
			l.clipsSeparately = body.u8() == 0
		case "knko":
			l.blockIf(body.u8() != 0, "a knockout")
		case "tsly":
			l.blockIf(body.u8() == 0, "Transparency Shapes Layer turned off")
		case "brst":
			l.blockIf(body.left() > 0, "channels left out of blending")
		case "vmsk", "vsms":
			const disabled = 4
			outlined = body.number(8)&disabled == 0
		case "SoCo":
			filled, solid = true, readSolid(body)
		case "lrFX":
			oldEffects = true
		case "lfx2", "lmfx", "lfxs":
			effectsKnown = true
			l.blockIf(hasEffects(body), "layer effects")
		case "artb", "artd", "abdd":
			l.obstacle = "an artboard"
		default:
			switch {
			case strings.Contains(fillKeys, key):
				filled = true
			case strings.Contains(adjustmentKeys, key):
				l.obstacle = "an adjustment"
			case !strings.Contains(inertKeys, key) && l.obstacle == "":
				l.obstacle = fmt.Sprintf("a setting tagged %q", key)
			}
		}
	}
	// A shape's stored texels are already cut to its outline.
	l.blockIf(outlined && !filled, "a vector mask")
	if l.rect.Empty() && !outlined {
		l.solid = solid
	}
	l.blockIf(filled && l.rect.Empty() && l.solid == nil, "a fill that is not stored as texels")
	l.blockIf(oldEffects && !effectsKnown, "layer effects")
	l.blockIf(l.kind > groupStart || c.left() >= 12, "settings that are not understood")
}

func (l *layer) blockIf(condition bool, obstacle string) {
	if condition {
		l.obstacle = obstacle
	}
}

// hasEffects looks in a descriptor for an effect that is on. Layers keep the
// settings of effects that were once tried and then turned off.
func hasEffects(c cursor) bool {
	text := c.rest(1 << 20)
	if bytes.Contains(text, []byte("masterFXSwitchbool\x00")) {
		return false
	}
	return c.left() > 0 || bytes.Contains(text, []byte("enabbool\x01")) || !bytes.Contains(text, []byte("enabbool\x00"))
}

// readSolid finds the color in a fill's descriptor, or nil if it is not RGB.
func readSolid(c cursor) (color []float32) {
	text := c.rest(1024)
	for _, key := range []string{"Rd  doub", "Grn doub", "Bl  doub"} { //nolint:misspell // the tag of a double
		_, value, _ := bytes.Cut(text, []byte(key))
		if len(value) < 8 {
			return nil
		}
		color = append(color, unit(float32(math.Float64frombits(uint64(bigEndian(value[:8])))/255)))
	}
	return color
}
