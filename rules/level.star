"""The level and prefab rules."""

load(":data.star", "COMPONENT_ATTRS", "component_schemas", "read_slots")
load(":model.star", "MODEL_ATTRS", "MODEL_EXTENSIONS", "cook_model")

def _cook_entities(ctx):
    """Cooks a JSON file into one prefab, and returns it as cook_model would."""
    prefab = ctx.actions.declare_file(ctx.label.name + ".prefab")
    manifest_file = ctx.actions.declare_file(ctx.label.name + ".parts/manifest.json")
    schemas = component_schemas(ctx)
    inputs = [ctx.file.src] + [schema.file for schema in schemas]
    ctx.actions.cook("entities", inputs = inputs, outputs = [prefab, manifest_file], options = {"scale": ctx.attr.scale})
    manifest = json.decode(ctx.read(manifest_file))
    slots = read_slots(ctx, manifest, schemas)
    return struct(prefab = prefab, files = [slot[0] for slot in slots], references = [slot[1] for slot in slots], cell_size = manifest["cell_size"])

def _level(ctx):
    whole = _cook_entities(ctx) if ctx.file.src.extension.lower() == "json" else cook_model(ctx, rule = level)
    cell_size = ctx.attr.cell_size
    if cell_size == None:
        cell_size = getattr(whole, "cell_size", 0)
    slots = [slot for slot, file in enumerate(whole.files) if file]
    inputs = [whole.prefab] + [whole.files[slot] for slot in slots]
    options = {"cell_size": cell_size, "slots": slots}

    plan_file = ctx.actions.declare_file(ctx.label.name + ".parts/cells.json")
    ctx.actions.cook("level_scan", inputs = inputs, outputs = [plan_file], options = options)
    plan = json.decode(ctx.read(plan_file))

    level_file = ctx.actions.declare_file(ctx.label.name + ".level")
    files = [ctx.actions.declare_file("%s.parts/%s" % (ctx.label.name, piece["name"])) for piece in plan]
    ctx.actions.cook("level", inputs = inputs, outputs = [level_file] + files, options = options)
    pieces = [
        ctx.asset(file = file, type = "prefab", part = piece["name"], references = [whole.references[slot] for slot in piece["slots"]])
        for file, piece in zip(files, plan)
    ]
    cells = [ctx.reference(piece, mode = "lazy") for piece in pieces[1:]]
    return [ctx.asset(file = level_file, type = "level", references = pieces[:1] + cells)]

level = rule(
    implementation = _level,
    doc = """Cooks a model's scene, or a JSON file of entities, into a level.

The level has the file's name. What is always loaded is the prefab FILE#entities,
and each cell is a prefab FILE#cell/X_Z that is loaded on demand. A model's other
parts are named as the `model` rule names them.

The attributes that it shares with `model` apply to a model's parts, and come from
`defaults(level, ...)`, not from those of `model`. For a JSON file only `scale` and
the schemas count, and `scale` multiplies its translations and its own `cell_size`:
the models that it names are cooked by their own targets and `defaults`.

```
level(name = "forest", src = "forest.gltf", cell_size = 64)
```

See docs/levels.md.""",
    attrs = dict(
        MODEL_ATTRS,
        src = attr.label(
            allow_single_file = MODEL_EXTENSIONS + [".json"],
            mandatory = True,
            doc = "A model, or a JSON file of entities.",
        ),
        cell_size = attr.float(
            default = None,
            doc = """The width in metres, after `scale`, of the squares that the ground is split into: from 0.001 to 1e9.
With 0, or with none here or in the JSON file, the level is loaded whole.""",
        ),
    ),
)

def _prefab(ctx):
    whole = _cook_entities(ctx)
    if whole.cell_size:
        fail("%s has a cell_size, which only a level may have" % ctx.file.src.short_path)
    return [ctx.asset(file = whole.prefab, type = "prefab", references = whole.references)]

prefab = rule(
    implementation = _prefab,
    doc = """Cooks a JSON file of entities into a prefab, which may nest others.

```
prefab(name = "camp", src = "camp.prefab.json", schema = "game.schema")
```

See docs/levels.md#prefabs.""",
    attrs = COMPONENT_ATTRS | {
        "src": attr.label(allow_single_file = [".json"], mandatory = True, doc = "The entities, written as a level's are."),
        "scale": attr.float(default = 1.0, doc = "Multiplies every translation."),
    },
)

importer([".level.json"], level)

importer([".prefab.json"], prefab)
