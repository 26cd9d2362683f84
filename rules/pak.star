"""Paks."""

_PakInfo = provider(
    doc = "What a pak that is built on this one leaves out.",
    fields = {"paks": "a depset of this pak and all its bases"},
)

def _pak(ctx):
    bases = depset(transitive = [base[_PakInfo].paks if _PakInfo in base else base.files for base in ctx.attr.base])
    out = ctx.actions.declare_file(ctx.label.name + ".pak")
    ctx.actions.pack(
        roots = ctx.attr.assets,
        base = bases,
        options = {name: getattr(ctx.attr, name) for name in ["alignment", "budget", "compression", "forbid", "rename", "strip_names"]},
        output = out,
    )
    return [DefaultInfo(files = depset([out])), _PakInfo(paks = depset([out], transitive = [bases]))]

pak = rule(
    implementation = _pak,
    doc = """Packs assets, and all that they refer to eagerly or lazily, into NAME.pak.

Entries with equal bytes are stored once.

```
pak(name = "forest", assets = ["forest.gltf", ":sky"], compression = "zstd")
```

See docs/paks.md, and docs/releases.md for `base`, `budget`, `forbid`, `rename` and `strip_names`.""",
    attrs = {
        "assets": attr.reference_list(doc = """Files, labels, patterns, `guid:...` and parts such as `tree.gltf#mesh/Trunk`. A pattern takes the targets that
declare assets, and those files of a `filegroup` that have an importer, but not what a `genrule` makes."""),
        "base": attr.label_list(
            allow_files = [".pak"],
            doc = """Paks that the game has mounted already: targets, or shipped files with any patches. Their assets
are left out, as are those of their own bases.""",
        ),
        "compression": attr.string(
            default = "none",
            values = ["none", "lz4", "zstd"],
            doc = "For each entry that it makes at least 5% smaller.",
        ),
        "alignment": attr.int(default = 16, doc = "Of every entry: a power of two up to 1 MiB. The platform's comes before this default."),
        "budget": attr.data(doc = 'The most that the file may take: bytes, or a size such as `"200 MiB"`. Or a dict of those, by `"total"`, `"gpu"` and type.'),
        "forbid": attr.string_list(doc = "Labels, patterns, files, folders and globs that must not be pulled in."),
        "rename": attr.string_dict(doc = 'Starts of names, each with what it becomes in this pak: `{"voice/fr/": "voice/"}`.'),
        "strip_names": attr.bool(doc = "Whether to leave out the names of assets, bases and sprites, so that a game finds assets by ID."),
    },
)
