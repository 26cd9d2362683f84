package model

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cooked"
)

// Each of these is a few small assets that would make a GLB, or a stack, of any size.
func TestSmallAssetsCannotAskForUnboundedWork(t *testing.T) {
	asset := func(kind string, value cooked.Asset, inner *Asset) *Asset {
		data, err := cooked.Marshal(value, cooked.Little)
		if err != nil {
			t.Fatal(err)
		}
		return &Asset{Name: kind, Type: kind, Data: data, Reference: func(int) (*Asset, error) { return inner, nil }}
	}
	const megabyte, times = 1 << 20, 300
	position := cooked.VertexAttribute{Semantic: cooked.VertexSemanticPosition, Component: cooked.VertexComponentFloat32, Components: 3, Stride: 12}
	mesh := asset("mesh", &cooked.Mesh{
		Skeleton: cooked.NoRef, Vertices: cooked.BulkOf(make([]byte, megabyte)), Indices: cooked.BulkOf(make([]byte, 2)),
		Submeshes: slices.Repeat([]cooked.Submesh{{
			Material: cooked.NoRef, Topology: cooked.TopologyPoints, IndexFormat: cooked.IndexFormatUint16, VertexCount: megabyte / 12,
			Attributes: []cooked.VertexAttribute{position}, Lods: []cooked.MeshLod{{IndexCount: 1}},
		}}, times),
	}, nil)
	clips := asset("prefab", &cooked.Prefab{Clips: make([]cooked.PrefabClip, times)},
		asset("clip", &cooked.Clip{Extras: strings.Repeat("x", megabyte)}, nil))
	material := cooked.DefaultMaterial()
	material.Extensions = []cooked.MaterialExtension{{Name: "X", Params: []cooked.MaterialParam{{Name: strings.Repeat("a/", maxNesting) + "a"}}}}
	var chain *Asset
	for i := range maxNesting + 1 {
		inner := chain
		chain = holder(t, fmt.Sprint(i), 1, func() *Asset { return inner })
	}
	for root, want := range map[*Asset]string{
		mesh: "repeats its data", clips: "repeats its data", chain: "more than 512 deep", asset("material", &material, nil): "more than 512 deep",
	} {
		if _, err := GLB(root, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.200v, want %s", root.Name, err, want)
		}
	}
}
