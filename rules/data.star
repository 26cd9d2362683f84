"""The data rule, which cooks a studio's own types, and the components of entities."""

load(":schema.star", "schema_of")

_FORMATS = {"toml": "toml", "csv": "csv", "tsv": "csv"}

COMPONENT_ATTRS = {
    "schema": attr.label(allow_files = True, doc = "The schema of the components in its entities, or in its nodes' extras: a target or a file."),
    "schemas": attr.label_list(allow_files = True, doc = "More schemas of components, beside `schema`."),
}

def component_schemas(ctx):
    """Returns what schema_of does for each schema of a rule that has COMPONENT_ATTRS."""
    targets = ([ctx.attr.schema] if ctx.attr.schema else []) + ctx.attr.schemas
    return [schema_of(ctx, target) for target in {str(target.label): target for target in targets}.values()]

def read_slots(ctx, manifest, schemas = []):
    """Finds what a cooker's manifest says is in each slot.

    Args:
      ctx: the rule's context.
      manifest: the decoded manifest.
      schemas: those that the cooker was given.

    Returns:
      A list of pairs: a cooked schema's File or None, and a reference.
    """
    slots = []
    for r in manifest["references"] or []:
        if r["schema"]:
            slots.append((schemas[r["schema"] - 1].file, schemas[r["schema"] - 1].reference))
        else:
            slots.append((None, ctx.reference(r["path"], mode = r["mode"], type = r["type"], hint = r["hint"], nested = r["nested"], where = r["where"])))
    return slots

def add_components(ctx, name, prefab, slots, schemas):
    """Cooks the components that the extras of a model's nodes hold.

    Args:
      ctx: the rule's context.
      name: one that no other call for this target has.
      prefab: a cooked File.
      slots: its slots, as read_slots gives them.
      schemas: from component_schemas. With none, extras are left as they are.

    Returns:
      The new prefab and its slots.
    """
    if not schemas:
        return prefab, slots
    out, manifest = [ctx.actions.declare_file("%s.parts/components/%s.%s" % (ctx.label.name, name, end)) for end in ("prefab", "json")]
    inputs = [prefab] + [schema.file for schema in schemas]
    ctx.actions.cook("components", inputs = inputs, outputs = [out, manifest], options = {"slots": len(slots)})
    return out, slots + read_slots(ctx, json.decode(ctx.read(manifest)), schemas)

def _data(ctx):
    schema = schema_of(ctx, ctx.attr.schema)
    out = ctx.actions.declare_file(ctx.label.name + ".data")
    manifest_file = ctx.actions.declare_file(ctx.label.name + ".parts/manifest.json")
    options = {"type": ctx.attr.type or "", "format": _FORMATS.get(ctx.file.src.extension.lower(), "json")}
    ctx.actions.cook("data", inputs = [ctx.file.src, schema.file], outputs = [out, manifest_file], options = options)
    manifest = json.decode(ctx.read(manifest_file))
    references = [reference for _, reference in read_slots(ctx, manifest)]
    return [ctx.asset(file = out, type = manifest["type"], references = references + [schema.reference])]

data = rule(
    implementation = _data,
    doc = """Cooks JSON, TOML or CSV into an asset of a type that a schema declares.

```
data(name = "items", src = "items.csv", schema = "game.schema", type = "Item")
```

See docs/data.md.""",
    attrs = {
        "src": attr.label(
            allow_single_file = True,
            mandatory = True,
            doc = "A `.toml`, `.csv` or `.tsv` file. Any other is read as JSON. It may be up to 256 MiB.",
        ),
        "schema": attr.label(allow_files = True, mandatory = True, doc = "A schema target, or its file."),
        "type": attr.string(doc = "The asset type, or the struct of a row. It may be left out if the schema has one asset type."),
    },
)

importer([".data.json", ".data.toml", ".data.csv", ".data.tsv"], data)

importer([".json", ".jsonc", ".toml", ".csv", ".tsv"], data, by_defaults = True)
