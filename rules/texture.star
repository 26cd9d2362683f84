"""Textures."""

load(":channels.star", "CHANNELS", "cook_channels")

ContainerInfo = provider(
    doc = "Of a texture whose source may hold a cube map or layers.",
    fields = {"src": "The DDS or KTX2 File."},
)

# The attributes that texture shares with cubemap and atlas.
TEXTURE_OPTIONS = {
    "usage": attr.string(
        default = None,
        values = ["color", "normal", "data", "ui", "hdr"],
        doc = """What the texels mean. It decides the color space, the filtering and the format.
Unset means `color`, or `hdr` for floats, or `data` for a source or a format that is only linear.""",
    ),
    "format": attr.string(
        default = "auto",
        doc = """How the texels are stored: auto, rgba8, r8, rg8, rgba16f, bc1, bc3, bc4, bc5, bc6h, bc7, etc2, etc2a, eac_r,
eac_rg, astc4x4, astc6x6 or astc8x8. `auto` chooses from the usage, the platform and whether alpha is used.""",
    ),
    "quality": attr.string(
        default = "default",
        values = ["fast", "default", "best"],
        doc = "Trades encoding time for error.",
    ),
    "mips": attr.bool(default = None, doc = "Whether to make a full chain of mips, down to one texel. Unset means yes, except for `ui`."),
    "max_size": attr.int(
        default = None,
        doc = "The most texels on a side. A larger image is scaled down in proportion. The platform's limit holds too.",
    ),
    "alpha_cutoff": attr.float(
        default = None,
        doc = "The shader's alpha test, from 0 to 1. Each mip keeps the source's share of texels with at least this alpha.",
    ),
    "alpha_is_opacity": attr.bool(
        default = None,
        doc = """False keeps the color under alpha 0, for an alpha that holds other data, such as smoothness.
Unset means True for `color`, `ui` and `hdr`.""",
    ),
    "premultiply": attr.bool(default = False, doc = "Multiplies color by alpha, in linear light. Not for `normal`."),
    "flip_green": attr.bool(default = False, doc = "Inverts green, which turns a DirectX normal map into an OpenGL one and back."),
    "wrap": attr.string(
        default = None,
        doc = "What resizing, mips and bleeding find beyond an edge: repeat, clamp or mirror. Unset means `repeat`, or `clamp` for `ui`.",
    ),
    "exif_rotation": attr.string(
        default = "apply",
        values = ["apply", "ignore", "warn"],
        doc = "Whether an image is turned upright as its EXIF tag says, left as stored, or left as stored with a warning if it has a rotation.",
    ),
}

def cook_texture(ctx, src, name, attrs):
    """Declares the cook of one image.

    Args:
      ctx: the rule's context.
      src: the image, a file.
      name: the output's name, without an extension.
      attrs: a dict with any of the attributes of `texture`.

    Returns:
      The cooked file.
    """
    out = ctx.actions.declare_file(name + ".tex")
    options = {key: attrs[key] for key in TEXTURE_OPTIONS if key in attrs}
    ctx.actions.cook("texture", inputs = [src], outputs = [out], options = options)
    return out

def is_rotated_jpeg(ctx, file):
    """Tells whether `texture` would turn or mirror a source file.

    This reads the file during analysis, because an action to do it would run
    on every edit of every image.

    Args:
      ctx: the rule's context.
      file: a source file. Only one that is named as a JPEG is read.

    Returns:
      True if the file has an EXIF orientation other than upright.
    """
    if not file.path.lower().endswith((".jpg", ".jpeg")):
        return False
    data = ctx.read(file)
    if _number(data, 0, 2) != 0xFFD8:
        return False
    at = 2
    for _ in range(len(data)):
        if at + 4 > len(data):
            break
        marker = _number(data, at, 2)
        if marker in (0xFFD9, 0xFFDA):  # the end, or the first scan
            break
        if marker <= 0xFF00 or marker == 0xFFFF or (marker >= 0xFFD0 and marker <= 0xFFD8):  # no segment starts here
            at += 1
            continue
        end = at + 2 + _number(data, at + 2, 2)
        if marker == 0xFFE1 and data[at + 4:at + 10] == "Exif\000\000":
            return _exif_rotates(data[at + 10:end])
        at = end
    return False

def _exif_rotates(tiff):
    little = not tiff.startswith("MM")
    directory = _number(tiff, 4, 4, little)
    for i in range(_number(tiff, directory, 2, little)):
        entry = directory + 2 + 12 * i
        if entry + 12 > len(tiff):
            break
        if _number(tiff, entry, 2, little) == 0x112:
            is_long = _number(tiff, entry + 2, 2, little) == 4
            orientation = _number(tiff, entry + 8, 4 if is_long else 2, little)
            if orientation >= 1 and orientation <= 8:
                return orientation != 1
    return False

def texture_shape(ctx, reference):
    """Tells what a sampler must be to read a texture, without cooking it.

    Args:
      ctx: the rule's context.
      reference: the texture.

    Returns:
      A dict of the bools "cube" and "layered", or None where only a cook could tell.
    """
    target = ctx.target(reference)
    if not target or target.kind not in ("texture", "cubemap"):
        return None
    head = ctx.read(target[ContainerInfo].src) if ContainerInfo in target else ""
    word = lambda at: _number(head, at, 4, little = True)
    if head.startswith("DDS "):
        extended = head[84:88] == "DX10"
        return {"cube": bool(word(112) & 0x200 or extended and word(136) & 4), "layered": extended and word(140) > 1}
    if head[1:7] == "KTX 20":
        return {"cube": word(36) == 6, "layered": word(32) > 1}
    return {"cube": target.kind == "cubemap", "layered": False}

def _number(data, at, size, little = False):
    if at + size > len(data):
        return 0
    digits = list(data[at:at + size].elem_ords())
    number = 0
    for digit in reversed(digits) if little else digits:
        number = number * 256 + digit
    return number

def _texture(ctx):
    if ctx.attr.channels != None or not ctx.file.src:
        return [ctx.asset(file = cook_channels(ctx, {key: getattr(ctx.attr, key) for key in TEXTURE_OPTIONS}), type = "texture")]
    out = cook_texture(ctx, ctx.file.src, ctx.label.name, structs.to_dict(ctx.attr))
    is_container = ctx.file.src.extension.lower() in ("dds", "ktx2")
    return [ctx.asset(file = out, type = "texture")] + ([ContainerInfo(src = ctx.file.src)] if is_container else [])

texture = rule(
    implementation = _texture,
    doc = """Cooks an image into a texture with mips, in the platform's format.

```
texture(name = "sky", src = "sky.png", max_size = 2048)
```

See docs/textures.md.""",
    hint = "usage",
    attrs = {"src": attr.label(allow_single_file = True, doc = "The image. A texture has this or `channels`."), "channels": CHANNELS} | TEXTURE_OPTIONS,
)

importer([".png", ".jpg", ".jpeg", ".tga", ".psd", ".psb", ".bmp", ".webp", ".tif", ".tiff", ".gif", ".hdr", ".dds", ".ktx2"], texture)
