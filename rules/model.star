"""The model rule, which cooks glTF files and those that can be made into one."""

load(":convert.star", "CONVERTED", "convert_to_glb")
load(":data.star", "COMPONENT_ATTRS", "add_components", "component_schemas")
load(":material.star", "MaterialInfo")
load(":obj.star", "obj_to_glb")
load(":overrides.star", "match_overrides")
load(":texture.star", "TEXTURE_OPTIONS", "cook_texture", "is_rotated_jpeg", "texture")

MODEL_EXTENSIONS = [".gltf", ".glb", ".obj"] + CONVERTED

MODEL_ATTRS = COMPONENT_ATTRS | {
    "src": attr.label(
        allow_single_file = MODEL_EXTENSIONS,
        mandatory = True,
        doc = "The model. The buffers and images that it names are found by reading it.",
    ),
    "scale": attr.float(default = 1.0, doc = "Multiplies every length, from positions to the range of a light: 0.01 for a model in centimetres. From 1e-9 to 1e9."),
    "quantize": attr.bool(default = False, doc = "Stores vertices in 8 and 16 bits, and records the error in the mesh."),
    "lods": attr.data(
        doc = """Levels of detail after the first: falling shares of the triangles, as in `[0.5, 0.25]`, or a number
of levels that each halve. True is 3, `0.5` is `[0.5]`, and the limit is 15.""",
    ),
    "collider": attr.string(
        default = "none",
        values = ["none", "box", "sphere", "capsule", "convex", "hull", "convex_hull", "mesh", "trimesh", "triangle_mesh"],
        doc = """The shape of a collider for each mesh, on the nodes for which the file has none of its own.
`hull` and `convex_hull` mean `convex`; `trimesh` and `triangle_mesh` mean `mesh`.""",
    ),
    "tolerance": attr.float(
        default = None,
        doc = "How far a clip may stray when keys are dropped, in metres. Unset means 1/4000 of the size of what moves.",
    ),
    "tools": attr.tool_list(doc = "A `tool` named `assimp` or `blender`, in place of the program on the PATH."),
    "replace": attr.reference_dict(doc = 'Other assets in place of parts, as in `{"image/skin": ":knight"}`.'),
    "parts": attr.dict(doc = 'Attributes for the parts that match, as in `{"image/*": {"max_size": 256}}`.'),
}

# What `parts` may set for each kind of part.
_PART_ATTRIBUTES = {
    "image": TEXTURE_OPTIONS.keys(),
    "material": [],
    "mesh": ["quantize", "lods", "collider"],
    "skeleton": [],
    "clip": ["tolerance"],
    "collider": ["collider"],
}

def _as_gltf(ctx):
    src = ctx.file.src
    if src.basename.lower().endswith(tuple(CONVERTED)):
        return convert_to_glb(ctx, src)
    if src.basename.lower().endswith(".obj"):
        return obj_to_glb(ctx, src)
    return struct(glb = src, find_image = None)

def _parts(plan):
    """Lists what `replace` and `parts` can name."""
    parts = []
    for use in plan["textures"]:
        # Every use of an image answers to the image's name, and to its file's.
        names = [use["name"], use["name"].partition("#")[0]]
        for path in use["file"]["spellings"] if use["file"] else []:
            names += [path.removeprefix("./"), path.rpartition("/")[2]]
        parts.append(struct(kind = "image", names = names))
    for kind, key in [("material", "materials"), ("mesh", "meshes"), ("skeleton", "skeletons"), ("clip", "clips"), ("collider", "colliders")]:
        parts += [struct(kind = kind, names = [part["name"]]) for part in plan[key] if not part.get("undrawn")]
    return parts

def _file(m, kind, index):
    return m.ctx.actions.declare_file("%s.parts/%s/%d" % (m.ctx.label.name, kind, index))

def _files(m, kind, key):
    return [_file(m, kind, i) for i in range(len(m.plan[key]))]

def _option(m, part, name):
    return m.overrides.attrs.get(part["name"], {}).get(name, getattr(m.ctx.attr, name))

def _is_replaced(m, part):
    return part["name"] in m.overrides.replace

def _replacement(m, part, type, hint = None):
    key, reference = m.overrides.replace[part["name"]]
    return m.ctx.reference(reference, type = type, hint = hint, where = "replace[%r]" % key)

def _asset(m, type, part, file, references = []):
    if _is_replaced(m, part):
        return _replacement(m, part, type)
    return m.ctx.asset(file = file, type = type, part = part["name"], references = references)

def _cook(m, cooker, index, blob, options, more = []):
    out = _file(m, cooker, index)
    given = {name: value for name, value in options.items() if value != None}
    m.ctx.actions.cook(cooker, inputs = [blob] + more, outputs = [out], options = given | {"scale": m.ctx.attr.scale})
    return out

def _texture(m, index, images):
    """Returns what stands in a material's slot for one use of one image."""
    ctx, use = m.ctx, m.plan["textures"][index]
    if _is_replaced(m, use):
        return _replacement(m, use, "texture", use["hint"])
    given, file = m.overrides.attrs.get(use["name"], {}), use["file"]
    if file:
        paths = m.find_image(ctx, file["spellings"], file["where"]) if m.find_image else file["spellings"]
        src = ctx.source(paths, where = file["where"])

        # The file's own asset is upright and is the same for every model, while glTF
        # reads texels as they are stored. Only where that differs is there a copy.
        if not given and not is_rotated_jpeg(ctx, src):
            return ctx.reference(paths, hint = use["hint"], where = file["where"])
    else:
        src = images[use["image"]]
    attrs = ctx.defaults(texture, hint = use["hint"], part = use["name"], file = src if file else None)
    if not use["upright"]:
        attrs = dict(attrs, exif_rotation = "warn")
    attrs = attrs | given
    if not file and use["alpha_cutoff"] and attrs["alpha_cutoff"] == None and attrs["alpha_is_opacity"] != False and attrs["usage"] in (None, "color"):
        attrs["alpha_cutoff"] = use["alpha_cutoff"]
    cooked = cook_texture(ctx, src, "%s.parts/texture/%d" % (ctx.label.name, index), attrs)
    return ctx.asset(file = cooked, type = "texture", part = use["name"])

def _materials(m, files, images):
    """Returns a dict by index of the materials that are needed, whose images alone are looked for."""
    plan, textures, materials = m.plan, {}, {}
    wanted = [i for mesh in plan["meshes"] if not _is_replaced(m, mesh) for i in mesh["slots"]]
    for index in sorted(set(wanted)) if plan["meshes"] else range(len(files)):
        part = plan["materials"][index]
        slots = [] if _is_replaced(m, part) else part["slots"]
        for slot in slots:
            if slot not in textures:
                textures[slot] = _texture(m, slot, images)
        materials[index] = _asset(m, "material", part, files[index], [textures[slot] for slot in slots])
    return materials

def _mesh(m, index, blob, materials):
    """Cooks a mesh with what the shaders of its replaced materials read."""
    part, needs = m.plan["meshes"][index], {}
    for slot, material in enumerate([] if _is_replaced(m, part) else part["slots"]):
        target = m.ctx.target(materials[material]) if _is_replaced(m, m.plan["materials"][material]) else None
        if target and MaterialInfo in target:
            needs[slot] = target[MaterialInfo].needs
    options = {name: _option(m, part, name) for name in ["quantize", "lods"]}
    return _cook(m, "mesh", index, blob, options | {"needs": needs.keys() or None}, needs.values())

def _collider_shapes(m):
    """Returns a dict by index of the colliders that the model has. A replaced one may have no shape."""
    shapes = {}
    for index, part in enumerate(m.plan["colliders"]):
        shape = part["shape"] or _option(m, m.plan["meshes"][part["mesh"]], "collider")
        shape = m.overrides.attrs.get(part["name"], {}).get("collider", shape)
        if shape != "none" or _is_replaced(m, part):
            shapes[index] = shape
    return shapes

def cook_model(ctx, rule = None):
    """Declares all of a model but the asset of its default scene.

    Args:
      ctx: the context of a rule that has MODEL_ATTRS.
      rule: that rule, if it is not `model`.

    Returns:
      A struct. `prefab` is the default scene's cooked File, and `references` has what
      stands in each of its slots. `files` has each slot's cooked File: the model's
      own for a replaced part, and None where there is none. `loose` has the parts
      that a pak should hold whether or not the scene uses them.
    """
    source = _as_gltf(ctx)
    plan_file = ctx.actions.declare_file(ctx.label.name + ".parts/plan.json")
    ctx.actions.cook("model_scan", inputs = [source.glb], outputs = [plan_file])
    plan = {key: items or [] for key, items in json.decode(ctx.read(plan_file)).items()}
    is_shared = lambda name: ctx.defaults(rule or model).get(name) == getattr(ctx.attr, name)
    overrides = match_overrides(ctx, _parts(plan) if ctx.attr.replace or ctx.attr.parts else [], _PART_ATTRIBUTES, is_shared)
    m = struct(ctx = ctx, plan = plan, overrides = overrides, find_image = source.find_image)

    shapes = _collider_shapes(m)
    prefabs = [ctx.actions.declare_file(ctx.label.name + ".prefab")] + [_file(m, "scene", i) for i in range(1, len(plan["prefabs"]))]
    material_files, geometries, images = _files(m, "material", "materials"), _files(m, "geometry", "meshes"), _files(m, "image", "images")
    skeleton_files, motions = _files(m, "skeleton", "skeletons"), _files(m, "motion", "clips")
    ctx.actions.cook(
        "model",
        inputs = [source.glb] + [ctx.source(b["spellings"], where = b["where"]) for b in plan["buffers"]],
        outputs = prefabs + material_files + geometries + images + skeleton_files + motions,
        options = {"scale": ctx.attr.scale, "colliders": shapes.keys()},
    )

    # By a list of the plan and an index in it: a cooked file, and a reference.
    made, loose = {}, []

    def add(list, index, type, file, references = []):
        part = plan[list][index]
        made[list, index] = (file, _asset(m, type, part, file, references))
        if not _is_replaced(m, part):
            loose.append(made[list, index][1])

    materials = _materials(m, material_files, images)
    for i, file in enumerate(skeleton_files):
        add("skeletons", i, "skeleton", file)
    for i, part in enumerate(plan["meshes"]):
        if not part.get("undrawn"):
            file = _mesh(m, i, geometries[i], materials)
            skeleton = [made["skeletons", part["skeleton"]][1]] if "skeleton" in part else []
            add("meshes", i, "mesh", file, [materials.get(slot) for slot in part["slots"]] + skeleton)
    for i, part in enumerate(plan["clips"]):
        add("clips", i, "clip", _cook(m, "clip", i, motions[i], {"tolerance": _option(m, part, "tolerance")}))
    for i, shape in shapes.items():
        blob = geometries[plan["colliders"][i]["mesh"]]
        add("colliders", i, "collider", None if shape == "none" else _cook(m, "collider", i, blob, {"collider": shape}))
    for i, need in enumerate(plan["nested"]):
        made["nested", i] = (None, ctx.reference(need["spellings"], type = "prefab", nested = True, where = need["where"]))
    if not plan["meshes"]:
        loose += [materials[i] for i, part in enumerate(plan["materials"]) if not _is_replaced(m, part)]

    def slots(prefab):
        colliders = [made["colliders", i] for i in prefab["colliders"] or [] if i in shapes]
        return [made[link["list"], link["index"]] for link in prefab["slots"] or []] + colliders

    schemas = component_schemas(ctx)
    scenes = [add_components(ctx, "scene%d" % i, prefabs[i], slots(prefab), schemas) for i, prefab in enumerate(plan["prefabs"])]
    for (file, used), prefab in zip(scenes[1:], plan["prefabs"][1:]):
        loose.append(ctx.asset(file = file, type = "prefab", part = prefab["name"], references = [slot[1] for slot in used]))
    file, main = scenes[0]
    return struct(prefab = file, files = [slot[0] for slot in main], references = [slot[1] for slot in main], loose = loose)

def _model(ctx):
    cooked = cook_model(ctx)
    return [ctx.asset(file = cooked.prefab, type = "prefab", references = cooked.references)] + cooked.loose

model = rule(
    implementation = _model,
    doc = """Cooks a glTF, GLB, OBJ, FBX or .blend file into a prefab and its parts.

The prefab has the file's name. The parts are FILE#KIND/NAME, where KIND is mesh,
material, image, skeleton, clip, collider or scene.

```
model(name = "tree", src = "tree.gltf", lods = [0.5, 0.1], collider = "convex")
```

See docs/models.md, docs/meshes.md, docs/animation.md and docs/colliders.md.""",
    attrs = MODEL_ATTRS,
)

importer(MODEL_EXTENSIONS, model)
