"""The cubemap rule."""

load(":texture.star", "TEXTURE_OPTIONS")

def _axis_names(axis, sign, words):
    return [name for word in [sign] + words for name in (word + axis, axis + word)]

# What the faces +X, -X, +Y, -Y, +Z and -Z are called.
_NAMES = [
    _axis_names("x", "+", ["p", "pos", "positive", "plus"]) + ["right"],
    _axis_names("x", "-", ["n", "neg", "negative", "minus"]) + ["left"],
    _axis_names("y", "+", ["p", "pos", "positive", "plus"]) + ["top", "up"],
    _axis_names("y", "-", ["n", "neg", "negative", "minus"]) + ["bottom", "down", "bot"],
    _axis_names("z", "+", ["p", "pos", "positive", "plus"]) + ["front", "forward"],
    _axis_names("z", "-", ["n", "neg", "negative", "minus"]) + ["back", "backward"],
]

def _differences(files):
    """Returns the files' paths without extensions, and without the start and end that all share."""
    texts = [file.short_path.rsplit(".", 1)[0].lower() for file in files]
    for end, rest in [(0, lambda text: text[1:]), (-1, lambda text: text[:-1])]:
        for _ in range(min([len(text) for text in texts])):
            if len(set([text[end] for text in texts])) > 1:
                break
            texts = [rest(text) for text in texts]
    return texts

def _face(text, matches, separators):
    for separator in separators.elems():
        text = text.replace(separator, "")
    found = [(len(name), face) for face, names in enumerate(_NAMES) for name in names if matches(text, name)]
    return max(found)[1] if found else None

def _in_order(ctx, files):
    texts = _differences(files)
    most = 0
    for matches in (lambda text, name: text.endswith(name), lambda text, name: text.startswith(name)):
        for separators in ("_ .-", "_ ."):  # A hyphen may be a minus.
            by_face = {_face(text, matches, separators): file for text, file in zip(texts, files)}
            by_face.pop(None, None)
            if len(by_face) == 6:
                return [by_face[face] for face in range(6)]
            most = max(most, len(by_face))

    # Numbered or lettered faces are in order when sorted, and named ones are not.
    paths = [file.short_path for file in files]
    if paths == sorted(paths) and (most > 3 or not any([len(text) < 2 or text[0].isdigit() for text in texts])):
        ctx.warn(
            "the faces' names do not say which is which, so they are taken as sorted, with %s as +X" % files[0].basename,
            "list them in the order +X, -X, +Y, -Y, +Z, -Z, or name them px, nx, py, ny, pz and nz",
        )
    return files

def _cubemap(ctx):
    files = []
    for src in ctx.files.srcs:
        files += ctx.list(src) if src.is_directory else [src]
    if len(files) == 6:
        files = _in_order(ctx, files)
    elif len(files) != 1:
        listed = ", ".join([file.short_path for file in files[:8]] + (["..."] if len(files) > 8 else []))
        fail("srcs has %d images (%s), and a cube map takes six faces, or one panorama, cross or strip" % (len(files), listed))
    out = ctx.actions.declare_file(ctx.label.name + ".tex")
    ctx.actions.cook("cubemap", inputs = files, outputs = [out], options = {key: getattr(ctx.attr, key) for key in TEXTURE_OPTIONS})
    return [ctx.asset(file = out, type = "texture")]

cubemap = rule(
    implementation = _cubemap,
    doc = """Cooks six faces, or one image of them all, into a texture named PACKAGE/TARGET.

```
cubemap(name = "sky", srcs = glob(["sky/*.png"]))
```

See docs/cubemaps-and-atlases.md.""",
    attrs = {
        "srcs": attr.label_list(
            allow_files = True,
            allow_empty = False,
            mandatory = True,
            doc = "The faces +X, -X, +Y, -Y, +Z and -Z, in that order unless their names tell; or one panorama, cross or strip.",
        ),
    } | TEXTURE_OPTIONS,
)
