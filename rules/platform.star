"""Platforms."""

_FIELDS = {
    "base": attr.string(doc = "The platform that this one starts from: a stock name, or a label."),
    "tags": attr.string_list(doc = "Words that `select` can choose by. Those of the base hold too."),
    "texture_family": attr.string(
        default = None,
        values = ["bc", "astc", "etc2"],
        doc = "The block formats that its GPU has.",
    ),
    "max_texture_size": attr.int(default = None, doc = "The most texels on a side of any texture."),
    "shader_language": attr.string(default = None, values = ["spirv", "glsl_es", "metal"], doc = "What its GPU's driver takes."),
    "endian": attr.string(default = None, values = ["little", "big"], doc = "Its byte order."),
    "pointer_size": attr.int(default = None, values = [4, 8], doc = "In bytes."),
    "alignment": attr.int(default = None, doc = "Of every entry of a pak."),
    "page_size": attr.int(default = None, doc = "That large entries of a pak start on, or 0 for none."),
    "audio": attr.dict(doc = "Attributes for every sound."),
    "settings": attr.dict(doc = """Anything else, which rules find in `ctx.platform.settings`.

A setting also gives its value to any attribute of its name, and one that is
named after a rule holds attributes for that rule alone."""),
}

# What a platform with no base has unless it says otherwise.
_ROOT = {
    "texture_family": "bc",
    "max_texture_size": 16384,
    "shader_language": "spirv",
    "endian": "little",
    "pointer_size": 8,
    "alignment": 16,
    "page_size": 4096,
}

def _platform(ctx):
    fields = {name: getattr(ctx.attr, name) for name in _FIELDS}
    if not ctx.attr.base:
        fields.update({name: value for name, value in _ROOT.items() if fields[name] == None})
    elif ctx.attr.base.startswith(":"):  # which an alias in another package would misread
        fields["base"] = str(ctx.label.relative(ctx.attr.base))
    if fields["max_texture_size"] != None and fields["max_texture_size"] < 1:
        fail("max_texture_size must be at least 1")
    return [PlatformInfo(**fields)]

platform = rule(
    implementation = _platform,
    doc = "Describes a machine to build for. What it leaves unset comes from its base.",
    attrs = _FIELDS,
)
