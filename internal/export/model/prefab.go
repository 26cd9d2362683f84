package model

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/abuild/abuild/internal/cooked"
	"github.com/abuild/abuild/internal/modelterms"
	"github.com/abuild/abuild/internal/source/gltf"
)

// maxNesting keeps a chain of prefabs, or of a material's properties, from using up the stack.
const maxNesting = 512

// prefab is what the copies of one share.
type prefab struct {
	*cooked.Prefab
	asset *Asset
	nodes []gltf.Node // without children or skins
	below map[cooked.Ref]*Asset
	open  bool // it is being placed
}

func (e *exporter) prefabAlone(a *Asset) error {
	roots, err := e.place(a)
	if err != nil {
		return err
	}
	e.attach(roots, nil)
	e.Scenes[0].Extras = extras(e.prefabs[a.Name].Extras)
	return nil
}

// place adds a copy of a prefab, with those nested in it, and returns its top nodes
// for the caller to attach. Clips move the first copy alone.
func (e *exporter) place(a *Asset) (roots []gltf.Int, err error) {
	p, again := e.prefabs[a.Name]
	if again {
		e.repeated += len(a.Data)
	} else if p, err = e.readPrefab(a); err != nil {
		return nil, err
	}
	switch {
	case p.open:
		return nil, errors.New("is nested in itself")
	case e.depth == maxNesting:
		return nil, fmt.Errorf("is nested more than %d deep", maxNesting)
	case e.repeated > maxRepeated:
		return nil, errors.New("is nested too many times for one GLB; export a smaller part")
	}
	p.open, e.depth = true, e.depth+1
	defer func() { p.open, e.depth = false, e.depth-1 }()

	first := gltf.Int(len(e.Nodes))
	e.Nodes = append(e.Nodes, p.nodes...)
	for i := range p.Nodes {
		if parent := p.Nodes[i].Parent; parent < 0 {
			roots = append(roots, first+gltf.Int(i))
		} else {
			e.attach([]gltf.Int{first + gltf.Int(i)}, new(first+gltf.Int(parent)))
		}
	}
	if err := e.bindSkins(p, first); err != nil {
		return nil, err
	}
	if !again {
		if err := e.addClips(p, first); err != nil {
			return nil, err
		}
	}
	for i := range p.Nodes {
		if nested := p.below[p.Nodes[i].Prefab]; nested != nil {
			tops, err := e.place(nested)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", nested.Name, err)
			}
			e.attach(tops, new(first+gltf.Int(i)))
		}
	}
	return roots, nil
}

func (e *exporter) readPrefab(a *Asset) (*prefab, error) {
	from, err := cooked.ReadPrefab(a.Data)
	if err != nil {
		return nil, err
	}
	p := &prefab{Prefab: from, asset: a, nodes: make([]gltf.Node, len(from.Nodes)), below: map[cooked.Ref]*Asset{}}
	e.prefabs[a.Name] = p
	cameras, lights := gltf.Int(len(e.Cameras)), gltf.Int(len(e.Extensions.Lights.Lights))
	for i := range p.Cameras {
		e.Cameras = append(e.Cameras, camera(&p.Cameras[i]))
	}
	for i := range p.Lights {
		e.use("KHR_lights_punctual")
		e.Extensions.Lights.Lights = append(e.Extensions.Lights.Lights, light(&p.Lights[i]))
	}
	for i := range p.Nodes {
		n, out := &p.Nodes[i], &p.nodes[i]
		if int(n.Parent) >= i || int(n.Camera) >= len(p.Cameras) || int(n.Light) >= len(p.Lights) || int(n.Skin) >= len(p.Skins) {
			return nil, fmt.Errorf("node %d has a parent that does not come before it, or a camera, light or skin that is not there", i)
		}
		*out = gltf.Node{
			Name: n.Name, Extras: extras(n.Extras),
			Translation: unless(n.Translation[:], 0, 0, 0), Rotation: unless(n.Rotation[:], 0, 0, 0, 1), Scale: unless(n.Scale[:], 1, 1, 1),
		}
		if n.Camera >= 0 {
			out.Camera = new(cameras + gltf.Int(n.Camera))
		}
		if n.Light >= 0 {
			out.Extensions.Light = &gltf.NodeLight{Light: lights + gltf.Int(n.Light)}
		}
		if err := e.draw(a, n, out); err != nil {
			return nil, err
		}
		if _, fetched := p.below[n.Prefab]; !fetched {
			if p.below[n.Prefab], err = e.fetch(a, n.Prefab, "prefab"); err != nil {
				return nil, err
			}
		}
		if p.below[n.Prefab] != nil {
			out.Extras = withoutPrefab(out.Extras)
		}
	}
	return p, nil
}

// withoutPrefab keeps a nested prefab from being there twice when the GLB is cooked.
func withoutPrefab(raw json.RawMessage) json.RawMessage {
	var properties map[string]json.RawMessage
	if json.Unmarshal(raw, &properties) != nil {
		return raw
	}
	if delete(properties, "prefab"); len(properties) == 0 {
		return nil
	}
	raw, _ = json.Marshal(properties)
	return raw
}

func (e *exporter) draw(owner *Asset, n *cooked.PrefabNode, out *gltf.Node) (err error) {
	if out.Mesh, err = e.follow(owner, n.Mesh, "mesh", e.mesh); out.Mesh == nil {
		return err
	}
	// A replaced mesh may have other targets.
	if len(n.Weights) > 0 && len(n.Weights) == len(e.Meshes[*out.Mesh].Primitives[0].Targets) {
		out.Weights = n.Weights
	}
	if len(n.Instances.Items) == 0 {
		return nil
	}
	var translations, rotations, scales []float32
	for _, at := range n.Instances.Items {
		translations, rotations, scales = append(translations, at.Translation[:]...), append(rotations, at.Rotation[:]...), append(scales, at.Scale[:]...)
	}
	e.use("EXT_mesh_gpu_instancing")
	out.Extensions.Instancing = &gltf.Instancing{Attributes: map[string]gltf.Int{
		"TRANSLATION": e.AddFloats("VEC3", translations), "ROTATION": e.AddFloats("VEC4", rotations), "SCALE": e.AddFloats("VEC3", scales),
	}}
	return nil
}

// bindSkins skins the copy whose nodes start at first.
func (e *exporter) bindSkins(p *prefab, first gltf.Int) error {
	skins := map[int32]*gltf.Int{}
	for i := range p.Nodes {
		n, mesh := &p.Nodes[i], p.nodes[i].Mesh
		if n.Skin < 0 || mesh == nil {
			continue
		}
		if _, weighted := e.Meshes[*mesh].Primitives[0].Attributes["JOINTS_0"]; !weighted {
			continue // replaced by a static one
		}
		if _, done := skins[n.Skin]; !done {
			var err error
			if skins[n.Skin], err = e.prefabSkin(p, &p.Skins[n.Skin], first); err != nil {
				return err
			}
		}
		e.Nodes[first+gltf.Int(i)].Skin = skins[n.Skin]
	}
	return nil
}

func (e *exporter) prefabSkin(p *prefab, skin *cooked.PrefabSkin, first gltf.Int) (*gltf.Int, error) {
	skeleton, err := e.fetch(p.asset, skin.Skeleton, "skeleton")
	if skeleton == nil || err != nil {
		return nil, err
	}
	joints := make([]gltf.Int, len(skin.Nodes))
	for i, node := range skin.Nodes {
		if joints[i] = first + gltf.Int(node); int64(node) >= int64(len(p.Nodes)) {
			return nil, fmt.Errorf("a skin has the node %d, and there are %d", node, len(p.Nodes))
		}
	}
	index, err := e.skin(skeleton, joints)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", skeleton.Name, err)
	}
	return index, nil
}

func (e *exporter) addClips(p *prefab, first gltf.Int) error {
	nodeOf := make(map[uint64]gltf.Int, len(p.Nodes))
	for i := range p.Nodes {
		nodeOf[p.Nodes[i].Id] = first + gltf.Int(i)
	}
	for _, c := range p.Clips {
		clip, err := e.fetch(p.asset, c.Clip, "clip")
		if err != nil {
			return err
		}
		if clip == nil {
			continue
		}
		if err := e.clip(clip, c.Name, nodeOf); err != nil {
			return fmt.Errorf("%s: %w", clip.Name, err)
		}
	}
	return nil
}

func camera(from *cooked.Camera) gltf.Camera {
	out := gltf.Camera{Name: from.Name, Extras: extras(from.Extras)}
	if from.Projection == cooked.ProjectionOrthographic {
		out.Type, out.Orthographic = "orthographic", &gltf.Orthographic{XMag: from.XMag, YMag: from.YMag, ZNear: from.ZNear, ZFar: from.ZFar}
	} else {
		out.Type, out.Perspective = "perspective", &gltf.Perspective{AspectRatio: from.AspectRatio, YFov: from.YFov, ZNear: from.ZNear, ZFar: from.ZFar}
	}
	return out
}

func light(from *cooked.Light) gltf.Light {
	out := gltf.Light{
		Name: from.Name, Type: "point", Color: unless(from.Color[:], 1, 1, 1), Intensity: &from.Intensity, Range: from.Range, Extras: extras(from.Extras),
	}
	if i := int(from.Kind) - 1; i >= 0 && i < len(modelterms.LightKinds) {
		out.Type = modelterms.LightKinds[i]
	}
	if from.Kind == cooked.LightKindSpot {
		out.Spot = &gltf.Spot{InnerConeAngle: from.InnerCone, OuterConeAngle: &from.OuterCone}
	}
	return out
}
