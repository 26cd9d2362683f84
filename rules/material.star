"""Materials."""

load(":shader.star", "ShaderInfo")
load(":texture.star", "texture_shape")

MaterialInfo = provider(
    doc = "A cooked material.",
    fields = {"needs": "A File that tells the mesh cooker which UVs and tangents its shader reads."},
)

# What a word in a texture's name says of its usage, and of its role in glTF. The
# first line that has one of a name's words holds.
_WORDS = [
    ("normal normals normalmap nrm norm bump", "normal", "normal"),
    ("orm arm metallicroughness metalrough metalroughness", "data", "metallic_roughness"),
    ("occlusion ao", "data", "occlusion"),
    ("roughness rough metallic metalness gloss glossiness smoothness height displacement mask noise flow data", "data", "other"),
    ("emissive emission glow", None, "emissive"),
    ("albedo diffuse color colour basecolor base main", None, "base_color"),
]

def _meaning(name):
    """Returns the hint and the role that a name such as u_normalMap suggests."""
    text = ""
    for i, c in enumerate(name.elems()):
        starts = c.isupper() and (name[i - 1:i].islower() or name[i + 1:i + 2].islower())
        text += (" " if starts else "") + (c.lower() if c.isalpha() else " ")
    words = text.split()
    words += [a + b for a, b in zip(words, words[1:])] + [word.removesuffix("map").removesuffix("tex") for word in words]
    for known, hint, role in _WORDS:
        if any([word in words for word in known.split()]):
            return hint, role
    return None, "other"

def _shader(ctx):
    """Returns the cooked File of the chosen variant."""
    target = ctx.target(ctx.reference(ctx.attr.shader))
    if ShaderInfo not in target:
        fail("shader: %s is no shader; name a `shader` target, or a file such as lit.frag" % ctx.attr.shader.label)
    info = target[ShaderInfo]
    if ctx.attr.variant and ctx.attr.variant not in info.variants:
        fail("variant: %s has no variant %r; it has %s" % (target.label, ctx.attr.variant, ", ".join(info.variants) or "none"))
    return info.variants[ctx.attr.variant].file if ctx.attr.variant else info.file

def _material(ctx):
    shader = _shader(ctx)
    references, textures = [ctx.reference(ctx.attr.shader, part = "variant/" + ctx.attr.variant if ctx.attr.variant else None)], []
    for name in sorted(ctx.attr.textures):
        hint, role = _meaning(name)
        references.append(ctx.reference(ctx.attr.textures[name], hint = hint, type = "texture", where = "textures[%r]" % name))
        textures.append({"name": name, "role": role, "shape": texture_shape(ctx, references[-1])})
    out, needs = ctx.actions.declare_file(ctx.label.name + ".mat"), ctx.actions.declare_file(ctx.label.name + ".parts/needs.json")
    options = {name: getattr(ctx.attr, name) for name in ["params", "samplers", "alpha_mode", "alpha_cutoff", "double_sided"]}
    ctx.actions.cook("material", inputs = [shader], outputs = [out, needs], options = options | {"textures": textures})
    return [ctx.asset(file = out, type = "material", references = references), MaterialInfo(needs = needs)]

material = rule(
    implementation = _material,
    doc = """Checks parameters and textures against a shader, and writes its uniform block ready to upload.

```
material(
    name = "bark",
    shader = "lit.frag",
    params = {"roughness": 0.8},
    textures = {"albedo": "bark.png"},
)
```

See docs/materials.md.""",
    attrs = {
        "shader": attr.label(allow_files = True, mandatory = True, doc = "A `shader` target, or a shader's source."),
        "variant": attr.string(doc = "One of the shader's `variants`. The material then refers to that variant alone."),
        "params": attr.dict(doc = "Values by the names of a block's members: numbers, bools, lists, and dicts for structs."),
        "textures": attr.reference_dict(doc = "Files, labels, parts or `guid:...`, by the shader's names for them, as in `{\"albedo\": \"bark.png\"}`."),
        "samplers": attr.dict(doc = 'How each of `textures` is read, as in `{"albedo": {"filter": "nearest", "wrap": "clamp"}}`.'),
        "alpha_mode": attr.string(default = "opaque", values = ["opaque", "mask", "blend"], doc = "How the game is to use alpha."),
        "alpha_cutoff": attr.float(default = 0.5, doc = "For `mask`: the alpha below which a texel is discarded. Set the texture's own `alpha_cutoff` too, to keep its mips from thinning."),
        "double_sided": attr.bool(default = False, doc = "Whether the game is to draw back faces."),
    },
)
