"""The atlas rule, which packs many images on a few textures."""

load(":texture.star", "TEXTURE_OPTIONS")

_OPTIONS = TEXTURE_OPTIONS | {
    "usage": attr.string(default = "ui", doc = "What the texels mean, as for a texture. `ui` keeps them exact, as `rgba8` with no mips."),
    "max_size": attr.int(
        default = None,
        doc = """The most texels on a page's side. Unset means 4096, or more for a sprite that needs it. The platform's
limit holds too. Sprites are never scaled: one that fits no page is an error.""",
    ),
    "wrap": attr.string(default = None, doc = "What fills a sprite's padding: `clamp` (its edges), or `repeat` or `mirror` for a sprite that tiles. Unset means `clamp`."),
    "padding": attr.int(
        default = None,
        doc = "The texels on each side of a sprite that repeat its edges, from 0 to 256. Unset means 2, or 8 with mips, which stop when it is down to 1.",
    ),
    "trim": attr.bool(
        default = None,
        doc = "Whether to leave out the borders of alpha 0. Unset means yes, where alpha is opacity and `wrap` is `clamp`.",
    ),
}

# About this many sprites are measured by one action.
_BATCH = 64

def _sprites(ctx):
    """Returns each image by its sprite's name."""
    prefix = ctx.label.package + "/" if ctx.label.package else ""
    sprites = {}
    for src in ctx.files.srcs:
        for file in ctx.list(src) if src.is_directory else [src]:
            name = file.short_path.removeprefix(prefix)
            if sprites.setdefault(name, file) != file:
                fail("%s and %s would both be the sprite %s" % (sprites[name].path, file.path, name))
    return sprites

def _scans(ctx, names, sprites, options):
    """Declares the scans. Names decide where each ends, so a new sprite changes one."""
    scans, batch = [], []
    for name in names:
        batch.append(sprites[name])
        if hash(name) % 65521 % _BATCH == 0 or len(batch) == 4 * _BATCH or name == names[-1]:
            scans.append(ctx.actions.declare_file("%s.parts/scan/%d" % (ctx.label.name, len(scans))))
            ctx.actions.cook("atlas_scan", inputs = batch, outputs = scans[-1:], options = options)
            batch = []
    return scans

def _atlas(ctx):
    options = {key: getattr(ctx.attr, key) for key in _OPTIONS}
    sprites = _sprites(ctx)
    names = sorted(sprites)
    out = ctx.actions.declare_file(ctx.label.name + ".atlas")
    plan = ctx.actions.declare_file(ctx.label.name + ".parts/plan.json")
    ctx.actions.cook("atlas_layout", inputs = _scans(ctx, names, sprites, options), outputs = [out, plan], options = options | {"names": names})

    pages = []
    for i, page in enumerate(json.decode(ctx.read(plan))):
        file = ctx.actions.declare_file("%s.parts/page/%d.tex" % (ctx.label.name, i))
        ctx.actions.cook(
            "atlas_page",
            inputs = [sprites[names[k]] for k in page["sprites"]],
            outputs = [file],
            options = options | {"page": page["page"]},
        )
        pages.append(ctx.asset(file = file, type = "texture", part = "page/%d" % i))
    return [ctx.asset(file = out, type = "atlas", references = pages)]

atlas = rule(
    implementation = _atlas,
    doc = """Packs images on as few textures as will hold them, for a game to find by name.

The atlas is named PACKAGE/TARGET, and its textures PACKAGE/TARGET#page/0 and so on.

```
atlas(name = "icons", srcs = glob(["icons/*.png"]), padding = 4)
```

See docs/cubemaps-and-atlases.md.""",
    attrs = {
        "srcs": attr.label_list(
            allow_files = True,
            allow_empty = False,
            mandatory = True,
            doc = "The images: files, targets that make them, or generated folders. A sprite's name is its file's path from this package.",
        ),
    } | _OPTIONS,
)
