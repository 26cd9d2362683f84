package main

import (
	"bytes"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

func TestSinMatchesTheLibrary(t *testing.T) {
	for turns := -3.0; turns < 3; turns += 0.013 {
		if got, want := sin(turns), math.Sin(2*math.Pi*turns); math.Abs(got-want) > 1e-8 {
			t.Fatalf("sin(%v) = %v, want %v", turns, got, want)
		}
	}
}

func TestLevelIsTheSameOnEveryRun(t *testing.T) {
	text, buffer := forest().gltf("forest.bin")
	textAgain, bufferAgain := forest().gltf("forest.bin")
	if !bytes.Equal(text, textAgain) || !bytes.Equal(buffer, bufferAgain) {
		t.Error("two runs made different levels")
	}
}

func TestTrianglesFaceAsTheirNormalsDo(t *testing.T) {
	for m := range forest().document(nil).meshes {
		for _, p := range m.primitives {
			backward := 0
			for i := 0; i < len(p.indices); i += 3 {
				a, b, c := p.vertices[p.indices[i]], p.vertices[p.indices[i+1]], p.vertices[p.indices[i+2]]
				face := b.position.sub(a.position).cross(c.position.sub(a.position))
				if face.dot(a.normal.add(b.normal).add(c.normal)) < -1e-9 {
					backward++
				}
			}
			if backward > 0 {
				t.Errorf("%s, %s: %d of %d triangles face backward", m.name, p.material.name, backward, len(p.indices)/3)
			}
		}
	}
}

// A solid that is inside out shows its far side where back faces are culled.
func TestSolidsFaceOutward(t *testing.T) {
	for _, m := range []*mesh{boulder("Boulder", 1), fallenLog(), toadstool(), birch.mesh("Birch", 1)} {
		p, volume := m.primitives[0], 0.0
		for i := 0; i < len(p.indices); i += 3 {
			a, b, c := p.vertices[p.indices[i]], p.vertices[p.indices[i+1]], p.vertices[p.indices[i+2]]
			volume += a.position.cross(b.position).dot(c.position) / 6
		}
		if volume <= 0 {
			t.Errorf("%s encloses a volume of %v", m.name, volume)
		}
	}
}

// In glTF, red is toward rising u, and green toward the top of the picture.
func TestNormalMapsAndTangentsAgree(t *testing.T) {
	slope := paint(8, 8, func(u, v float64) texel { return texel{height: -u + v} })
	if n := slope.normals(4).at(4, 4).colour; n.x <= 0.5 || n.y <= 0.5 {
		t.Errorf("a slope that falls to the right and to the top has the normal %v", n)
	}
	p := &primitive{}
	p.card(vec{}, up, vec{x: 1}, vec{z: 1}, white)
	tangents, signs := p.tangents()
	if tangents[0] != (vec{x: 1}) || signs[0] != 1 {
		t.Errorf("an upright card has the tangent %v and sign %v, want +X and 1", tangents[0], signs[0])
	}
}

func TestWindLoopsWithNoSeam(t *testing.T) {
	s := wind()
	last, beforeLoop := s.samples[len(s.samples)-2:], s.samples[2*s.loopFrom-2:]
	for channel := range 2 {
		if math.Abs(last[channel]-beforeLoop[channel]) > 1e-6 {
			t.Errorf("channel %d ends on %v, and enters the loop from %v", channel, last[channel], beforeLoop[channel])
		}
	}
}

func TestAssimpReadsTheCommittedModels(t *testing.T) {
	assimp := testenv.Program(t, "assimp")
	for file, want := range map[string]string{"levels/forest.gltf": "BirchA", "props/toadstool.glb": "Toadstool", "props/fox.glb": "Walk"} {
		out, err := exec.Command(assimp, "info", testenv.Repo("examples", file), "--raw").CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("assimp did not find %s in %s: %v\n%.2000s", want, file, err, out)
		}
	}
}

func TestTheFoxIsValid(t *testing.T) { testenv.ValidateGLB(t, foxScene().glb(nil)) }
