"""Rules that pass files on as they are."""

def _filegroup(ctx):
    return [DefaultInfo(files = depset(ctx.files.srcs))] + [ctx.reference(src) for src in ctx.attr.srcs]

filegroup = rule(
    implementation = _filegroup,
    doc = """Gives a name to a list of files and targets.

In a pak it gives the assets of its members.

```
filegroup(name = "props", srcs = glob(["props/*.glb"]))
```""",
    attrs = {"srcs": attr.label_list(allow_files = True, doc = "The members.")},
)

def _alias(ctx):
    return ctx.attr.actual.providers + [ctx.reference(ctx.attr.actual)]

alias = rule(
    implementation = _alias,
    doc = """Gives another name to a target or file, which `select` may choose.

In a pak it gives the assets of what it names.

```
alias(name = "intro", actual = select({"mobile": "short.ogg", "default": "long.ogg"}))
```""",
    attrs = {"actual": attr.label(allow_files = True, mandatory = True, doc = "What the name stands for.")},
)

def _raw(ctx):
    files = []
    for file in depset(ctx.files.srcs).to_list():
        files += ctx.list(file) if file.is_directory else [file]

    # One generated file takes the target's name. Several keep their own.
    several = len(files) > 1 or files != ctx.files.srcs
    return [DefaultInfo(files = depset(ctx.files.srcs))] + [
        ctx.asset(file = file, type = "raw", name = file.short_path if several and not file.is_source else None)
        for file in files
    ]

raw = rule(
    implementation = _raw,
    doc = """Packs files as they are, each under its own path, with the type `raw`.

```
raw(name = "movies", srcs = glob(["movies/*.webm"]))
```""",
    source = "srcs",
    attrs = {"srcs": attr.label_list(allow_files = True, mandatory = True, doc = "The files.")},
)

# Scripts, fonts and plain text.
importer(
    ".lua .luau .js .py .gd .nut .wren .ttf .otf .ttc .woff .woff2 .fnt".split() +
    ".txt .md .json .csv .tsv .xml .yaml .yml .toml .ini .cfg .po .html .css".split(),
    raw,
)
