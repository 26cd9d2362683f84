"""Programs outside the workspace."""

def _tool(ctx):
    pin = ctx.attr.sha256
    if pin and (len(pin) != 64 or pin.lower().strip("0123456789abcdef")):
        fail("sha256 must be 64 hex digits")
    return [ToolInfo(program = ctx.attr.program or ctx.label.name.rpartition("/")[2], dirs = ctx.attr.dirs, sha256 = pin)]

tool = rule(
    implementation = _tool,
    doc = """Describes a program outside the workspace.

A command that has it in `tools` finds it on its PATH, under the program's name
and under the target's. Its bytes, its shared libraries and all that is in
`dirs` are part of the command's key.

```
tool(name = "blender", dirs = ["/opt/blender"])
```

See docs/sandbox.md, and docs/settings.md#tools.""",
    attrs = {
        "program": attr.string(doc = """A name on the user's PATH, or an absolute path. The target's name by default.
`[tools]` in the settings can say where it is on one machine."""),
        "dirs": attr.string_list(doc = "Absolute paths of the folders that it reads. `~/` is the user's home."),
        "sha256": attr.string(doc = "A pin: if set, the program's bytes must have this digest."),
    },
)
