package audio

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/source/sound"
)

// attributes are the rule's. One that is absent or null keeps its default.
type attributes struct {
	Format         string `json:"format"`
	PlatformFormat string `json:"platform_format"`
	SampleRate     *int   `json:"sample_rate"`
	Channels       *int   `json:"channels"`
	Normalize      any    `json:"normalize"`
	Loop           any    `json:"loop"`
}

type options struct {
	Format string `json:"format"`
	// KeepCompressed lets Ogg Vorbis and MP3 stay as they are in spite of Format.
	KeepCompressed bool         `json:"keep_compressed,omitempty"`
	SampleRate     int          `json:"sample_rate,omitempty"`
	Channels       int          `json:"channels,omitempty"`
	LUFS           *float64     `json:"lufs,omitempty"`
	Loop           *bool        `json:"loop,omitempty"`
	LoopFrames     *[2]int64    `json:"loop_frames,omitempty"`
	Order          cooked.Order `json:"endian"`
}

// defaultLUFS is what normalize = True means: the level that the games industry's
// ASWG-R001 gives for portable devices.
const defaultLUFS = -18.0

// prepareAsset is the Prepare of a cooker that writes an asset.
func prepareAsset(raw []byte, platform cook.Platform) ([]byte, error) {
	order, err := cooked.ParseOrder(platform.Endian)
	if err != nil {
		return nil, err
	}
	return prepare(raw, order)
}

// prepareStep is that of one whose output every platform shares.
func prepareStep(raw []byte, _ cook.Platform) ([]byte, error) { return prepare(raw, cooked.Little) }

func prepare(raw []byte, order cooked.Order) ([]byte, error) {
	var a attributes
	if err := cook.DecodeOptions(raw, &a); err != nil {
		return nil, err
	}
	o := options{Format: cmp.Or(a.Format, a.PlatformFormat, "pcm16"), KeepCompressed: a.Format == "", Order: order}
	if formats := []string{"pcm16", "adpcm", "vorbis"}; !slices.Contains(formats, o.Format) {
		return nil, diag.Errorf("", "there is no audio format %q", o.Format).WithFix("use pcm16, adpcm or vorbis").Suggest(o.Format, formats)
	}
	if a.SampleRate != nil {
		if o.SampleRate = *a.SampleRate; o.SampleRate < 1000 || o.SampleRate > sound.MaxSampleRate {
			return nil, diag.Errorf("", "sample_rate is %d", o.SampleRate).WithFix("give it in Hz, from 1000 to %d, as in 48000", sound.MaxSampleRate)
		}
	}
	if a.Channels != nil {
		if o.Channels = *a.Channels; o.Channels < 1 || o.Channels > sound.MaxChannels {
			return nil, diag.Errorf("", "channels is %d", o.Channels).WithFix("give 1 for mono, 2 for stereo, or up to %d", sound.MaxChannels)
		}
	}
	switch target, isNumber := a.Normalize.(float64); {
	case a.Normalize == true:
		o.LUFS = new(defaultLUFS)
	case isNumber && target > -70 && target < 0:
		o.LUFS = &target
	case a.Normalize != nil && a.Normalize != false:
		return nil, diag.Errorf("", "normalize is %s", spell(a.Normalize)).WithFix("give a loudness in LUFS between -70 and 0, as in -23, or True for %v", defaultLUFS)
	}
	if wanted, ok := a.Loop.(bool); ok {
		o.Loop = &wanted
	} else if o.LoopFrames = pairOfFrames(a.Loop); o.LoopFrames == nil && a.Loop != nil {
		return nil, diag.Errorf("", "loop is %s", spell(a.Loop)).WithFix("give True, False, or the first frame and one past the last, as in (1000, 48000)")
	}
	return json.Marshal(o)
}

func spell(v any) []byte {
	text, _ := json.Marshal(v) // It came from JSON.
	return text
}

func pairOfFrames(v any) *[2]int64 {
	list, _ := v.([]any)
	if len(list) != 2 {
		return nil
	}
	start, ok := list[0].(float64)
	end, _ := list[1].(float64)
	if !ok || start < 0 || start >= end || end > 1<<48 || start != math.Floor(start) || end != math.Floor(end) {
		return nil
	}
	return &[2]int64{int64(start), int64(end)}
}

// changesSamples reports whether the attributes ask for what the source lacks.
func (o *options) changesSamples(s *sound.Info) bool {
	return o.LUFS != nil || cmp.Or(o.SampleRate, s.SampleRate) != s.SampleRate || cmp.Or(o.Channels, s.Channels) != s.Channels
}
