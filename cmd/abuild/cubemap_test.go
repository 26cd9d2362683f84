//go:build unix

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
)

// grayPNG returns an image of one shade.
func grayPNG(width, height int, shade byte) string {
	img := &image.Gray{Pix: bytes.Repeat([]byte{shade}, width*height), Stride: width, Rect: image.Rect(0, 0, width, height)}
	var file strings.Builder
	_ = png.Encode(&file, img)
	return file.String()
}

func TestCubemapFacesAreKnownByName(t *testing.T) {
	t.Parallel()
	w := newTrial(t, "-- abuild.toml --\n")
	sets := []string{
		"px nx py ny pz nz",
		"PosX NegX PosY NegY PosZ NegZ",
		"sky_right_2k sky_left_2k sky_top_2k sky_bottom_2k sky_front_2k sky_back_2k",
		"right left up down front back",
		"sky+x sky-x sky+y sky-y sky+z sky-z",
		"positive-x negative-x positive-y negative-y positive-z negative-z",
		"xpos xneg ypos yneg zpos zneg",
		"cam_3_left+x cam_2_right-x cam_4_up+y cam_5_down-y cam_0_front+z cam_1_back-z",
		"face0 face1 face2 face3 face4 face5",
	}
	var assets strings.Builder
	for i, set := range sets {
		for face, name := range strings.Fields(set) {
			w.write(fmt.Sprintf("set%d/%s.png", i, name), grayPNG(4, 4, byte(40*face)))
		}
		fmt.Fprintf(&assets, "cubemap(name = 'cube%d', srcs = glob(['set%[1]d/*']), format = 'rgba8')\n", i)
	}
	w.write("ASSETS", assets.String()+"pak(name = 'all', assets = [':cube%d' % i for i in range("+fmt.Sprint(len(sets))+")])\n")
	w.build("//:all", "--platform=linux")
	for i, set := range sets {
		w.build("export", trialOut+"all.pak", fmt.Sprint("cube", i), "-o", "faces.png")
		faces, err := png.Decode(strings.NewReader(w.read("faces.png")))
		w.must(err)
		for face := range 6 {
			if red, _, _, _ := faces.At(0, 4*face).RGBA(); int(red>>8) != 40*face {
				t.Errorf("%s: face %d is the file of face %d", set, face, red>>8/40)
			}
		}
	}
}
