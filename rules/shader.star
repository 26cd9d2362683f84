"""Shaders."""

load(":includes.star", "find_includes")

ShaderInfo = provider(
    doc = "A cooked shader.",
    fields = {
        "file": "The cooked File.",
        "reference": "Its asset.",
        "variants": "A dict from each variant's name to a struct with its own `file` and `reference`.",
    },
)

_GLSLANG = "install it (Debian and Ubuntu: `apt install glslang-tools`; Fedora: `dnf install glslang`; " + \
           "macOS: `brew install glslang`; Windows: `winget install KhronosGroup.VulkanSDK`)"
_SPIRV_CROSS = "install it (Debian and Ubuntu: `apt install spirv-cross`; " + \
               "macOS: `brew install spirv-cross`; Windows: `winget install KhronosGroup.VulkanSDK`)"

# The words for each stage. The first is glslang's.
_STAGES = {
    "vertex": ["vert", "vs", "vsh"],
    "tess_control": ["tesc", "hs", "tesscontrol"],
    "tess_evaluation": ["tese", "ds", "tesseval"],
    "geometry": ["geom", "gs", "gsh"],
    "fragment": ["frag", "fs", "fsh", "ps", "psh", "pixel"],
    "compute": ["comp", "cs", "csh"],
}
_STAGE_OF = {word: stage for stage, words in _STAGES.items() for word in words + [stage]}

_MOST_COMBINATIONS = 4096

# The version of GLSL ES is the one that the module names as its source's.
_TRANSLATE = {
    "glsl_es": "--es --glsl-emit-push-constant-as-ubo --glsl-force-flattened-io-blocks " +
               "--no-support-nonzero-baseinstance --combined-samplers-inherit-bindings",
    "metal": "--msl --msl-version 20100",
}

def _defines(value, subject):
    """Returns a dict of strings, from a dict or from a list such as ["FOG", "N=4"]."""
    if type(value) == "string":
        value = [value]
    if type(value) in ("list", "tuple") and all([type(item) == "string" for item in value]):
        return {item.partition("=")[0].strip(): item.partition("=")[2] if "=" in item else "1" for item in value}
    if value == None:
        return {}
    if type(value) != "dict" or any([type(name) != "string" or type(v) not in ("string", "int", "float", "bool", "NoneType") for name, v in value.items()]):
        fail('%s must be a dict such as {"N": 4}, or a list such as ["FOG", "N=4"]' % subject)
    return {name: "1" if v == None else str(int(v) if type(v) == "bool" else v) for name, v in value.items()}

def _is_axis(value):
    return type(value) in ("list", "tuple") and len(value) > 0 and all([type(v) in ("int", "float", "bool") for v in value])

def _combinations(axes):
    rows = [{}]
    for name, values in axes.items():
        if len(rows) * len(values) > _MOST_COMBINATIONS:
            fail("variants has over %d combinations: list those that the game uses" % _MOST_COMBINATIONS)
        rows = [row | {name: value} for row in rows for value in values]
    return rows

def _named(rows):
    """Returns variants by names that spell their defines, such as FOG+N=4."""
    named = {}
    for row in rows:
        defines = _defines(row, "each of variants")
        words = ["%s=%s" % item for item in defines.items()] if type(row) == "dict" else [row] if type(row) == "string" else row or []
        name = "".join([c if c.isalnum() or c in "-+=" else "_" for c in "+".join(words).elems()]) or "default"
        if named.setdefault(name, defines) != defines:
            fail("two variants would be named %r: give a dict from a name to each one's defines" % name)
    return named

def _variants(attrs):
    """Returns the defines of each variant, and under "" those of the shader itself."""
    given = attrs["variants"] or {}
    if type(given) in ("list", "tuple"):
        given = _named(given)
    elif type(given) == "dict" and given and all([_is_axis(value) for value in given.values()]):
        given = _named(_combinations(given))
    elif type(given) != "dict":
        fail('variants must be a dict such as {"fog": ["FOG"]}, or a list of names')
    own = {}
    for name, value in given.items():
        if type(name) != "string" or not name or not all([c.isalnum() or c in "_-+=" for c in name.elems()]):
            fail("variants cannot have the name %r: use letters, digits, _, -, + and =" % name)
        own[name] = _defines(value, "variants: " + name)
    common, rows = _defines(attrs["defines"], "defines"), own.values()

    # The source may well need a name that no variant leaves out.
    needed = {name: v for name, v in rows[0].items() if all([name in row for row in rows])} if len(rows) > 1 else {}
    itself = common | own["default"] if "default" in own else needed | common
    return {"": itself} | {name: common | own[name] for name in sorted(own)}

def _stage(src, given, pragma):
    """Returns the stage that is stated, or None."""
    if given:
        return given
    if pragma:
        return _STAGE_OF.get(pragma) or fail("%s has no stage %r in its #pragma shader_stage: use one of %s" % (src.short_path, pragma, ", ".join(_STAGES)))
    for word in reversed(src.basename.lower().replace("_", ".").replace("-", ".").split(".")):
        if word in _STAGE_OF:
            return _STAGE_OF[word]
    for ending in ("VS", "PS", "CS", "GS", "HS", "DS"):
        if src.basename.rpartition(".")[0].endswith(ending):
            return _STAGE_OF[ending.lower()]
    return None

def _unit(ctx, attrs, key, src, stage, entry):
    """Returns all that is known of a stage before its defines are."""
    found = find_includes(ctx, src, attrs["include_dirs"], key)
    stated = _stage(src, stage, found.stage)
    if not stated and (not found.guess or entry and len(found.guess) > 1):
        fail(("cannot tell which stage %s is for: name it as in x.frag or x.vert.hlsl, " % src.short_path) +
             "or give it `#pragma shader_stage(fragment)`, or set `stage`; an include needs no place in a pak")
    stage = stated or found.guess[-1]
    if stage == "geometry" and ctx.platform.shader_language == "metal":
        fail("%s is a geometry stage, and Metal has none: leave it out of this platform's pak with `select`" % src.short_path)
    extension = src.extension.lower()
    hlsl = extension in ("hlsl", "fx") or (found.hlsl and extension != "glsl")
    return struct(
        files = found.files,
        stage = stage,
        paired = not stated and len(found.guess) > 1,
        hlsl = hlsl,
        options = {"stage": stage, "hlsl": hlsl, "entry": entry, "includes": found.includes},
        vulkan = attrs["vulkan"] or ("1.1" if found.subgroups else "1.0"),
    )

def _compile(ctx, attrs, unit, declare, variant, defines):
    """Returns the text that was compiled, its map, the compiler's log and the SPIR-V."""
    word = _STAGES[unit.stage][0]
    text, lines, log, spirv = [declare(word + ending) for ending in (".txt", ".lines", ".log", ".spv")]
    ctx.actions.cook("shader_text", inputs = unit.files, outputs = [text, lines], options = unit.options | {"defines": defines, "variant": variant})
    ctx.actions.run(
        executable = "glslangValidator",
        arguments = ["--quiet", "-V", "--target-env", "vulkan" + unit.vulkan, "--auto-map-bindings", "--auto-map-locations"] +
                    (["-D", "-e", "main", "-fhlsl_functionality1"] if unit.hlsl else ["-R"]) + ["-S", word, text, "-o", spirv],
        inputs = [text],
        outputs = [log, spirv],
        staged_as = {text: "shader.txt", log: "shader.log", spirv: "shader.spv"},
        # Errors in the source are an output, which the next action puts at their own
        # files and lines. Any other failure must fail here, or it would be cached.
        log = log,
        tolerate = {2: "ERROR:", 3: "ERROR:"},
        tools = attrs["tools"],
        mnemonic = "Glslang",
        progress_message = unit.files[0].short_path + ("#variant/" + variant if variant else ""),
        if_missing = _GLSLANG,
    )
    return [text, lines, log, spirv]

def _cook(ctx, attrs, units, variant, defines, names):
    """Declares one variant's actions, and returns its File."""

    def declare(name):
        return ctx.actions.declare_file("%s.parts/%s/%s" % (ctx.label.name, "variant/" + variant if variant else "shader", name))

    language = ctx.platform.shader_language
    linked = declare("linked")
    modules = [declare("%d.spv" % i) for i in range(len(units))]
    ctx.actions.cook(
        "shader_link",
        inputs = [file for unit in units for file in _compile(ctx, attrs, unit, declare, variant, defines) + unit.files],
        outputs = [linked] + modules,
        options = {"variant": variant, "stages": [{"hlsl": unit.hlsl, "files": len(unit.files)} for unit in units]},
    )
    texts = []
    for i, module in enumerate(modules if language in _TRANSLATE else []):
        texts.append(declare("%d.%s" % (i, language)))
        ctx.actions.run(
            executable = "spirv-cross",
            arguments = [module, "--output", texts[i]] + _TRANSLATE[language].split(),
            inputs = [module],
            outputs = [texts[i]],
            staged_as = {module: "shader.spv", texts[i]: "shader.txt"},
            tools = attrs["tools"],
            mnemonic = "SpirvCross",
            progress_message = units[i].files[0].short_path + ("#variant/" + variant if variant else ""),
            if_missing = _SPIRV_CROSS,
        )
    out = ctx.actions.declare_file(ctx.label.name + (".parts/variant/%s.shd" % variant if variant else ".shd"))
    ctx.actions.cook(
        "shader",
        inputs = [linked] + texts,
        outputs = [out],
        options = {"language": language, "variants": names, "keep_spirv": attrs["keep_spirv"]},
    )
    return out

def _shader(ctx):
    attrs = structs.to_dict(ctx.attr)
    units = [_unit(ctx, attrs, "scan", ctx.file.src, ctx.attr.stage or ("fragment" if ctx.file.vertex == ctx.file.src else None), ctx.attr.entry)]
    vertex = ctx.file.vertex or (ctx.file.src if units[0].paired else None)
    if vertex:
        if units[0].stage != "fragment":
            fail("vertex goes with a fragment stage in src, and %s is a %s stage" % (ctx.file.src.short_path, units[0].stage))
        units.insert(0, _unit(ctx, attrs, "vertex_scan", vertex, "vertex", ctx.attr.vertex_entry))
    defines, variants, parts = _variants(attrs), {}, []
    for name in defines.keys()[1:]:
        file = _cook(ctx, attrs, units, name, defines[name], [])
        parts.append(ctx.reference(ctx.asset(file = file, type = "shader", part = "variant/" + name), mode = "lazy"))
        variants[name] = struct(file = file, reference = ctx.reference(ctx.label, part = "variant/" + name))
    file = _cook(ctx, attrs, units, "", defines[""], variants.keys())
    return [
        ctx.asset(file = file, type = "shader", references = parts),
        ShaderInfo(file = file, reference = ctx.reference(ctx.label), variants = variants),
    ]

shader = rule(
    implementation = _shader,
    doc = """Compiles GLSL or HLSL to the platform's shader language, with its reflection.

```
shader(name = "lit", src = "lit.frag", vertex = "lit.vert", variants = {"fog": ["FOG"]})
```

See docs/shaders.md.""",
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True, doc = "The source of one stage."),
        "defines": attr.data(doc = 'Macros: a dict, or a list such as `["FOG", "N=4"]`. True and False are 1 and 0.'),
        "variants": attr.data(doc = "A dict from a name to more defines, a list of names or sets of defines, or a dict from macros to lists of numbers."),
        "stage": attr.string(default = None, values = _STAGES.keys(), doc = "The stage of `src`. Unset takes it from a `#pragma shader_stage`, the file's name or its code."),
        "entry": attr.string(doc = "The function to start at. Unset finds `main`, or else one named for the stage: `PSMain`, `vs_main`, `frag`."),
        "vertex": attr.label(allow_single_file = True, doc = "The vertex stage that goes in one asset with the fragment stage in `src`. It may be the same file."),
        "vertex_entry": attr.string(doc = "As `entry`, for the vertex stage."),
        "include_dirs": attr.string_list(doc = "Folders to look in for includes, from the package or from `//`."),
        "vulkan": attr.string(default = None, values = ["1.0", "1.1", "1.2", "1.3"], doc = "The version to compile for. Unset is 1.0, or 1.1 with subgroups."),
        "keep_spirv": attr.bool(default = True, doc = "Whether a translated shader also holds its SPIR-V."),
        "tools": attr.tool_list(doc = "`tool` targets that pin `glslangValidator` and `spirv-cross`. Another version of either gives other bytes."),
    },
)

importer(
    [".vert", ".tesc", ".tese", ".geom", ".frag", ".comp", ".glsl", ".hlsl", ".vs", ".ps", ".vsh", ".fsh", ".psh", ".fs"],
    shader,
)
