"""A studio's own type."""

def _lines(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(out, json.encode([ctx.platform.settings["greeting"]] + ctx.read(ctx.file.src).splitlines()))
    return [ctx.asset(file = out, type = "lines")]

lines = rule(implementation = _lines, doc = "Lines of speech.", attrs = {"src": attr.label(allow_single_file = True, doc = "The text.")})

importer([".lines"], lines)
