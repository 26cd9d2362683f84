"""Platforms."""

_FIELDS = {
    "base": attr.string(doc = "The platform that this one starts from: a stock name, or a label."),
    "tags": attr.string_list(doc = "Words that `select` can choose by. Those of the base hold too."),
    "texture_family": attr.string(
        default = None,
        values = ["bc", "astc", "etc2"],
        doc = "The block formats that its GPU has. With no base, `bc`.",
    ),
    "max_texture_size": attr.int(default = None, doc = "The most texels on a side of any texture. With no base, 16384."),
    "shader_language": attr.string(default = None, values = ["spirv", "glsl_es", "metal"], doc = "What its GPU's driver takes. With no base, `spirv`."),
    "endian": attr.string(default = None, values = ["little", "big"], doc = "Its byte order. With no base, `little`."),
    "pointer_size": attr.int(default = None, values = [4, 8], doc = "In bytes. With no base, 8."),
    "alignment": attr.int(default = None, doc = "Of every entry of a pak. With no base, 16."),
    "page_size": attr.int(default = None, doc = "That large entries of a pak start on, or 0 for none. With no base, 4096."),
    "audio": attr.dict(doc = 'Attributes for every sound, such as `{"format": "adpcm"}`. Its `format` leaves Ogg Vorbis and MP3 as they are.'),
    "settings": attr.dict(doc = """Your own values, which rules find in `ctx.platform.settings`.

One that is named after a rule holds attributes for that rule alone, as in `{"texture": {"quality": "fast"}}`."""),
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

    # The audio rule reads the format itself, since that does not hold for a compressed source.
    sound = {name: value for name, value in ctx.attr.audio.items() if name != "format"}
    return [PlatformInfo(_by_rule = {"audio": sound}, **fields)]

platform = rule(
    implementation = _platform,
    doc = """Describes a machine to build for.

What it leaves unset comes from its base. A field or setting gives its value to any
rule's attribute of that name. Build for it by label, as in `--platform=//platforms:handheld`.

```
platform(name = "handheld", base = "android", tags = ["lowmem"], max_texture_size = 1024)
```

See docs/language.md#platforms-and-configs.""",
    attrs = _FIELDS,
)
