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
        options = {"compression": ctx.attr.compression, "alignment": ctx.attr.alignment},
        output = out,
    )
    return [DefaultInfo(files = depset([out])), _PakInfo(paks = depset([out], transitive = [bases]))]

pak = rule(
    implementation = _pak,
    doc = "Packs assets, and all that they refer to eagerly or lazily, into NAME.pak.",
    attrs = {
        "assets": attr.reference_list(doc = "Files, labels and patterns. A pattern takes the targets that declare assets, and filegroups."),
        "base": attr.label_list(
            allow_files = [".pak"],
            doc = "Paks that the game has mounted already, as targets or shipped files. Their assets are left out.",
        ),
        "compression": attr.string(
            default = "none",
            values = ["none", "lz4", "zstd"],
            doc = "For each entry that it makes at least 5% smaller.",
        ),
        "alignment": attr.int(default = 16, doc = "Of every entry: a power of two up to 1 MiB. The platform's by default."),
    },
)
