"""A studio's own types."""

load(":includes.star", "from_root")

SchemaInfo = provider(
    doc = "A cooked schema.",
    fields = {
        "file": "The File, which holds no comment or path.",
        "reference": "A lazy reference to its asset.",
    },
)

# A file and all that it imports.
_MAX_FILES = 256

def _gather(ctx, src, stem):
    """Finds what a schema imports, and the lock of each file that has assets."""
    files, imports, locks, unlocked = [src], [], {}, []
    for i in range(_MAX_FILES):
        if i == len(files):
            break
        file = files[i]
        scan = ctx.actions.declare_file("%s.parts/imports%d.json" % (stem, i))
        ctx.actions.cook("schema_scan", inputs = [file], outputs = [scan])
        outline = json.decode(ctx.read(scan))
        imports.append({})
        for need in outline["imports"]:
            # The cooker reports one that is missing, at the line that names it.
            path = from_root(need["path"] if need["path"].startswith("//") else file.short_path + "/../" + need["path"])
            found = ctx.source(path, mandatory = False) if path else None
            if found and found not in files:
                files.append(found)
            if found:
                imports[i][need["written"]] = files.index(found)
        if outline["has_assets"]:
            lock = ctx.source("//" + file.short_path + ".lock", mandatory = False)
            if lock:
                locks["%d.lock" % i] = lock
            elif file.is_source:
                unlocked.append(file)
    nameless = {"paths": [str(i) for i in range(len(files))] + locks.keys(), "imports": imports}
    return struct(inputs = files + locks.values(), nameless = nameless, unlocked = unlocked)

def _cook(ctx, sources, stem):
    """Returns the cooked File, and the options that made it. Only a fault needs the files' paths."""
    out = ctx.actions.declare_file(stem + ".parts/types.asch")
    ctx.actions.cook("schema", inputs = sources.inputs, outputs = [out], options = sources.nameless)
    if ctx.read(out):
        return out, sources.nameless
    out, options = ctx.actions.declare_file(stem + ".parts/faulty.asch"), {"paths": [file.short_path for file in sources.inputs]}
    ctx.actions.cook("schema", inputs = sources.inputs, outputs = [out], options = options)
    return out, options

def schema_of(ctx, target):
    """Returns the SchemaInfo of a schema target, or of a .schema file.

    Args:
      ctx: the rule's context.
      target: a Target, from an attribute that allows files.

    Returns:
      A SchemaInfo.
    """
    if SchemaInfo in target:
        return target[SchemaInfo]
    files = target.files.to_list()
    if len(files) != 1 or files[0].extension.lower() != "schema":
        fail("%s is no schema: name a schema target, or a .schema file" % target.label)

    # The file's own rule declares the same actions, and equal actions run once.
    stem = "%s.parts/%s" % (ctx.label.name, files[0].short_path)
    return SchemaInfo(
        file = _cook(ctx, _gather(ctx, files[0], stem), stem)[0],
        reference = ctx.reference(files[0], mode = "lazy", type = "schema"),
    )

def _schema(ctx):
    sources = _gather(ctx, ctx.file.src, ctx.label.name)
    for file in sources.unlocked:
        ctx.warn(
            "%s has no lock, so its layouts can change unnoticed" % ("the schema" if file == ctx.file.src else file.short_path),
            fix = "run `abuild lock //%s`, and commit %s.lock" % (file.short_path, file.basename),
        )
    out, options = _cook(ctx, sources, ctx.label.name)
    asset = ctx.asset(file = out, type = "schema")

    stem = ctx.label.name.removesuffix(".schema")
    declarations = [ctx.actions.declare_file(stem + extension) for extension in (".h", ".rs", ".zig", ".odin", ".go")]
    ctx.actions.cook(
        "schema_declarations",
        inputs = sources.inputs,
        outputs = declarations,
        options = options | {"name": stem.rpartition("/")[2], "prefix": ctx.attr.prefix},
    )
    return [
        asset,
        DefaultInfo(files = depset(declarations)),
        SchemaInfo(file = out, reference = ctx.reference(ctx.label, mode = "lazy")),
    ]

schema = rule(
    implementation = _schema,
    doc = """Checks a schema against its lock, and cooks it for `data` to use.

Building it writes its C, Rust, Zig, Odin and Go declarations, under the target's name.

```
schema(name = "game", src = "game.schema", prefix = "game_")
```

See docs/schema.md and docs/declarations.md.""",
    attrs = {
        "src": attr.label(allow_single_file = [".schema"], mandatory = True, doc = "The types. Its imports are found by reading."),
        "prefix": attr.string(doc = "What each name in C starts with, such as `game_`."),
    },
)

importer([".schema"], schema)
