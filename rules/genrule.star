"""Shell commands."""

def _refuse(script, what):
    fail(script.attribute, "has", what)

def _quote_bat(path):
    return shell.quote_bat(path.replace("/", "\\"))

def _words(script, files):
    # A path that starts with a dash would read as an option.
    return " ".join([script.quote("./" + f.path if f.path.startswith("-") else f.path) for f in files])

def _one(script, files, variable, attribute):
    if len(files) != 1:
        _refuse(script, "%s, which needs exactly one file in %s, and there are %d" % (variable, attribute, len(files)))
    return _words(script, files)

def _path(label):
    return (label.package + "/" + label.name).lstrip("/")

def _location(ctx, script, known, text, many):
    if not known:
        for target in reversed(ctx.attr.tools + ctx.attr.srcs):
            if type(target) != "string":
                known[_path(target.label)] = target
        known.update(zip([_path(out) for out in ctx.attr.outs], ctx.outputs.outs))
    path = _path(ctx.label.relative(text))
    target = known.get(path) or known.get(path.replace("\\", "/"))
    if type(target) == "File":
        return _words(script, [target])
    if text in ctx.attr.tools:
        return script.quote(text)
    if target == None:
        _refuse(script, "$(location %s), which is not in srcs, outs or tools" % text)
    files = [target.executable] if target.executable and not many else target.files.to_list()
    if len(files) != 1 and not many:
        _refuse(script, "$(location %s), which gives %d files: use $(locations %s)" % (text, len(files), text))

    # The shell looks on the PATH for a command with no slash in it.
    if target in ctx.attr.tools and len(files) == 1 and type(files[0]) == "File" and "/" not in files[0].path:
        return script.quote("./" + files[0].path)
    return _words(script, files)

def _variable(ctx, script, name, known):
    if name == "<":
        return _one(script, ctx.files.srcs, "$<", "srcs")
    if name == "@":
        return _one(script, ctx.outputs.outs, "$@", "outs")
    if name == "SRCS":
        return _words(script, ctx.files.srcs)
    if name == "OUTS":
        return _words(script, ctx.outputs.outs)
    if name == "@D" and len(ctx.outputs.outs) == 1:
        return script.quote(ctx.outputs.outs[0].dirname)
    if name in ("@D", "RULEDIR"):
        return script.quote(("out/" + ctx.label.package).rstrip("/"))
    function, _, argument = name.partition(" ")
    if function in ("location", "locations", "execpath", "execpaths") and argument.strip():
        return _location(ctx, script, known, argument.strip(), many = function.endswith("s"))
    return _refuse(script, "$(%s), which abuild does not know: write $$ for a dollar sign that the shell is to see" % name)

def _closing_bracket(script, start):
    cmd, depth = script.text, 0
    for i in range(start, len(cmd)):
        depth += {"(": 1, ")": -1}.get(cmd[i], 0)
        if depth == 0:
            return i
    return _refuse(script, "a $( that is never closed")

def _within_sh(before, words, after):
    # In "$@" or "$(@D)/a", the quote opens after the path, which has its own.
    quote, line = before[-1:], before.rpartition("\n")[2]
    if quote not in ("'", '"') or "'" not in words or before[-2:-1] == "\\":
        return words
    marks = [line.count(q) - line.count("\\" + q) for q in (quote, "'" if quote == '"' else '"')]
    rest, closed, _ = after.partition(quote)
    return quote + words + quote if marks[0] % 2 == 1 and marks[1] % 2 == 0 and closed and " " not in rest else words

def _within_bat(before, words, _after):
    # No name on Windows has a quote in it.
    line = before.rpartition("\n")[2]
    return words.replace('"', "") if (line.count('"') - line.count('^"')) % 2 == 1 else words

def _expand(ctx, script):
    cmd = script.text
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
            continue
        name = first
        if first == "(":
            at = _closing_bracket(script, dollar + 1) + 1
            name = cmd[dollar + 2:at - 1]
        elif first not in ("<", "@"):
            _refuse(script, "$%s, which abuild does not know: write $$ for a dollar sign that the shell is to see" % first)
        pieces.append(script.within(cmd[:dollar], _variable(ctx, script, name, known), cmd[at:]))
    return "".join(pieces) + cmd[at:]

def _expand_sh(ctx, attribute):
    return _expand(ctx, struct(attribute = attribute, text = getattr(ctx.attr, attribute), quote = shell.quote, within = _within_sh))

def _by_bash(script):
    # As input, a script may be longer than an argument. The braces keep it from reading itself.
    end = "END" * (script.count("END") + 1)
    return "exec bash -s <<'%s'\nset -euo pipefail; { %s\n} < /dev/null\n%s\n" % (end, script, end)

def _genrule(ctx):
    if not ctx.attr.cmd and not ctx.attr.cmd_bash and not ctx.attr.cmd_bat:
        fail("it has no command: give it cmd, cmd_bat or both")
    command, command_bat, tools = None, None, ctx.attr.tools
    if ctx.attr.cmd_bash:
        command, tools = _by_bash(_expand_sh(ctx, "cmd_bash")), tools + ["bash"]
    elif ctx.attr.cmd:
        command = "set -e; " + _expand_sh(ctx, "cmd")
    if ctx.attr.cmd_bat:
        command_bat = _expand(ctx, struct(attribute = "cmd_bat", text = ctx.attr.cmd_bat, quote = _quote_bat, within = _within_bat))
    requirements = ctx.attr.execution_requirements
    if ctx.attr.tags:
        requirements = {tag: "1" for tag in ctx.attr.tags if tag in ("requires-network", "no-cache", "no-remote")} | requirements
    ctx.actions.run_shell(
        command = command,
        command_bat = command_bat,
        inputs = ctx.files.srcs,
        outputs = ctx.outputs.outs,
        tools = tools,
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
            doc = """Run by `sh -e`, after these are replaced by paths that are quoted for it:
`$<` and `$@`, the one source and the one output; `$(SRCS)` and `$(OUTS)`;
`$(location LABEL)` and `$(locations LABEL)`; `$(RULEDIR)`, the package's
folder of outputs; and `$(@D)`, that of the one output. `$$` is a dollar sign.""",
        ),
        "cmd_bash": attr.string(doc = "Run in place of `cmd`, by the user's `bash` with `set -euo pipefail`, as in Bazel."),
        "cmd_bat": attr.string(
            doc = """Run by `cmd.exe` in place of `cmd` and `cmd_bash` when abuild runs on Windows, whatever the platform.
It has the same variables, with backslashes, and ends at the first line that fails.
See docs/windows-and-macos.md#commands-on-windows.""",
        ),
        "tools": attr.tool_list(doc = "What it runs. An entry that starts with `:` or `//` is a label, and any other is a program on the user's PATH."),
        "executable": attr.bool(doc = "Says that the one output is a program. Any one file can be a tool without it."),
        "message": attr.string(doc = "What the progress bar shows while it runs."),
        "execution_requirements": attr.string_dict(doc = """As for `ctx.actions.run`: `requires-network`, `no-cache`, `no-remote`, `no-remote-exec` and
`no-remote-cache`, which may also be `tags`, and `timeout`."""),
    },
)
