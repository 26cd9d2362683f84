"""Shell commands."""

def _words(files):
    # A path that starts with a dash would read as an option.
    return " ".join([shell.quote("./" + f.path if f.path.startswith("-") else f.path) for f in files])

def _one(files, variable, attribute):
    if len(files) != 1:
        fail("cmd has %s, which needs exactly one file in %s, and there are %d" % (variable, attribute, len(files)))
    return _words(files)

def _path(label):
    return (label.package + "/" + label.name).lstrip("/")

def _location(ctx, known, text, many):
    if not known:
        for target in reversed(ctx.attr.tools + ctx.attr.srcs):
            if type(target) != "string":
                known[_path(target.label)] = target
        known.update(zip([_path(out) for out in ctx.attr.outs], ctx.outputs.outs))
    target = known.get(_path(ctx.label.relative(text)))
    if type(target) == "File":
        return _words([target])
    if text in ctx.attr.tools:
        return shell.quote(text)
    if target == None:
        fail("cmd has $(location %s), which is not in srcs, outs or tools" % text)
    files = [target.executable] if target.executable and not many else target.files.to_list()
    if len(files) != 1 and not many:
        fail("cmd has $(location %s), which gives %d files: use $(locations %s)" % (text, len(files), text))

    # The shell looks on the PATH for a command with no slash in it.
    if target in ctx.attr.tools and len(files) == 1 and type(files[0]) == "File" and "/" not in files[0].path:
        return shell.quote("./" + files[0].path)
    return _words(files)

def _variable(ctx, name, known):
    if name == "<":
        return _one(ctx.files.srcs, "$<", "srcs")
    if name == "@":
        return _one(ctx.outputs.outs, "$@", "outs")
    if name == "SRCS":
        return _words(ctx.files.srcs)
    if name == "OUTS":
        return _words(ctx.outputs.outs)
    if name == "@D" and len(ctx.outputs.outs) == 1:
        return shell.quote(ctx.outputs.outs[0].dirname)
    if name in ("@D", "RULEDIR"):
        return shell.quote(("out/" + ctx.label.package).rstrip("/"))
    function, _, argument = name.partition(" ")
    if function in ("location", "locations", "execpath", "execpaths") and argument.strip():
        return _location(ctx, known, argument.strip(), many = function.endswith("s"))
    fail("cmd has $(%s), which abuild does not know: write $$ for a dollar sign that the shell is to see" % name)

def _closing_bracket(cmd, start):
    depth = 0
    for i in range(start, len(cmd)):
        depth += {"(": 1, ")": -1}.get(cmd[i], 0)
        if depth == 0:
            return i
    fail("cmd has a $( that is never closed")

def _expand(ctx):
    cmd = ctx.attr.cmd
    pieces = []
    known = {}  # What $(location) can name, by path. The first one fills it.
    at = 0
    for _ in range(len(cmd)):
        dollar = cmd.find("$", at)
        if dollar < 0:
            break
        pieces.append(cmd[at:dollar])
        first = cmd[dollar + 1:dollar + 2]
        at = dollar + 2
        if first == "$":
            pieces.append("$")
        elif first == "<" or first == "@":
            pieces.append(_variable(ctx, first, known))
        elif first == "(":
            at = _closing_bracket(cmd, dollar + 1) + 1
            pieces.append(_variable(ctx, cmd[dollar + 2:at - 1], known))
        else:
            fail("cmd has $%s, which abuild does not know: write $$ for a dollar sign that the shell is to see" % first)
    return "".join(pieces) + cmd[at:]

def _genrule(ctx):
    requirements = ctx.attr.execution_requirements
    if ctx.attr.tags:
        requirements = {tag: "1" for tag in ctx.attr.tags if tag in ("requires-network", "no-cache", "no-remote")} | requirements
    ctx.actions.run_shell(
        command = "set -e; " + _expand(ctx),
        inputs = ctx.files.srcs,
        outputs = ctx.outputs.outs,
        tools = ctx.attr.tools,
        mnemonic = "Genrule",
        progress_message = ctx.attr.message or None,
        execution_requirements = requirements,
    )
    if ctx.attr.executable and len(ctx.outputs.outs) != 1:
        fail("executable = True needs exactly one file in outs")

genrule = rule(
    implementation = _genrule,
    doc = """Makes files with a shell command, which sees only what is declared here.

```
genrule(
    name = "credits",
    srcs = glob(["names/*.txt"]),
    outs = ["credits.txt"],
    cmd = "sort $(SRCS) > $@",
    tools = ["sort"],
)
```

See docs/language.md#genrule, and docs/sandbox.md.""",
    attrs = {
        "srcs": attr.label_list(allow_files = True, doc = "What the command reads."),
        "outs": attr.output_list(mandatory = True, allow_empty = False, doc = "What it writes. Each is a label too."),
        "cmd": attr.string(
            mandatory = True,
            doc = """Run by `sh -e`, after these are replaced by paths that are quoted for it:
`$<` and `$@`, the one source and the one output; `$(SRCS)` and `$(OUTS)`;
`$(location LABEL)` and `$(locations LABEL)`; `$(RULEDIR)`, the package's
folder of outputs; and `$(@D)`, that of the one output. `$$` is a dollar sign.""",
        ),
        "tools": attr.tool_list(doc = "What it runs. An entry that starts with `:` or `//` is a label, and any other is a program on the user's PATH."),
        "executable": attr.bool(doc = "Says that the one output is a program. Any one file can be a tool without it."),
        "message": attr.string(doc = "What the progress bar shows while it runs."),
        "execution_requirements": attr.string_dict(doc = """As for `ctx.actions.run`: `requires-network`, `no-cache`, `no-remote`, `no-remote-exec` and
`no-remote-cache`, which may also be `tags`, and `timeout`."""),
    },
)
