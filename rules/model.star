"""The model rule, which cooks glTF and GLB files."""

load(":texture.star", "cook_texture", "is_rotated_jpeg", "texture")

def _texture(ctx, index, use, images):
    """Returns what stands in a material's slot for one use of one image."""
    file = use["file"]
    if file:
        src = ctx.source(file["spellings"], where = file["where"])

        # glTF reads texels as they are stored, and the file's own asset is
        # upright. Only where those differ does the model need a copy.
        if not is_rotated_jpeg(ctx, src):
            return ctx.reference(file["spellings"], hint = use["hint"], where = file["where"])
    else:
        src = images[use["image"]]
    attrs = ctx.defaults(texture, hint = use["hint"], part = use["name"])
    if not use["upright"]:
        attrs = dict(attrs, exif_rotation = "warn")
    cooked = cook_texture(ctx, src, "%s.parts/texture/%d" % (ctx.label.name, index), attrs)
    return ctx.asset(file = cooked, type = "texture", part = use["name"])

def _files(ctx, kind, items):
    return [ctx.actions.declare_file("%s.parts/%s/%d" % (ctx.label.name, kind, i)) for i in range(len(items))]

def _part(ctx, file, type, part, targets):
    return ctx.asset(file = file, type = type, part = part["name"], references = [targets[i] for i in part["slots"]])

def _model(ctx):
    plan_file = ctx.actions.declare_file(ctx.label.name + ".parts/plan.json")
    ctx.actions.cook("model_scan", inputs = [ctx.file.src], outputs = [plan_file])
    plan = json.decode(ctx.read(plan_file))

    options = {"scale": ctx.attr.scale}
    prefab_file = ctx.actions.declare_file(ctx.label.name + ".prefab")
    material_files = _files(ctx, "material", plan["materials"])
    geometries = _files(ctx, "geometry", plan["meshes"])
    images = _files(ctx, "image", plan["images"])
    ctx.actions.cook(
        "model",
        inputs = [ctx.file.src] + [ctx.source(b["spellings"], where = b["where"]) for b in plan["buffers"]],
        outputs = [prefab_file] + material_files + geometries + images,
        options = options,
    )

    textures = [_texture(ctx, i, use, images) for i, use in enumerate(plan["textures"])]
    materials = [_part(ctx, file, "material", part, textures) for file, part in zip(material_files, plan["materials"])]
    meshes = []
    for geometry, file, part in zip(geometries, _files(ctx, "mesh", plan["meshes"]), plan["meshes"]):
        ctx.actions.cook("mesh", inputs = [geometry], outputs = [file], options = options)
        meshes.append(_part(ctx, file, "mesh", part, materials))

    # A mesh that no node places is packed all the same, since a file may be a
    # library of meshes, or of materials.
    return [_part(ctx, prefab_file, "prefab", plan["prefab"], meshes)] + (meshes or materials)

model = rule(
    implementation = _model,
    doc = """Cooks a glTF or GLB file into a prefab, with its meshes, materials and textures.

The prefab has the file's name, and the parts are FILE#mesh/NAME,
FILE#material/NAME and, for embedded images, FILE#image/NAME.""",
    attrs = {
        "src": attr.label(
            allow_single_file = [".gltf", ".glb"],
            mandatory = True,
            doc = "The model. The buffers and images that it names are found by reading it.",
        ),
        "scale": attr.float(
            default = 1.0,
            doc = "Multiplies every position and translation: 0.01 for a model in centimetres.",
        ),
    },
)

importer([".gltf", ".glb"], model)
