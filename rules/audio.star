"""Sounds."""

_FFMPEG = "install it (Debian and Ubuntu: `apt install ffmpeg`; Fedora: `dnf install ffmpeg-free`; " + \
          "macOS: `brew install ffmpeg`; Windows: `winget install Gyan.FFmpeg`)"
_OGGENC = "install it (Debian and Ubuntu: `apt install vorbis-tools`; Fedora: `dnf install vorbis-tools`; " + \
          "macOS: `brew install vorbis-tools`; Windows, in MSYS2: `pacman -S mingw-w64-ucrt-x86_64-vorbis-tools`)"

def _declare(ctx, name):
    return ctx.actions.declare_file("%s.parts/%s" % (ctx.label.name, name))

def _plan(ctx, options):
    """Returns which outside programs the sound needs, by its content."""
    asked = [name for name in ["format", "sample_rate", "channels", "normalize"] if options[name]]
    if not asked and options["platform_format"] != "vorbis":
        return {"decode": "", "encode": False}
    plan = _declare(ctx, "plan.json")
    ctx.actions.cook("audio_plan", inputs = [ctx.file.src], outputs = [plan], options = options)
    return json.decode(ctx.read(plan))

def _decode(ctx, stored):
    decoded = _declare(ctx, "decoded.wav")
    ctx.actions.run(
        executable = "ffmpeg",
        # Its vector code rounds differently from one CPU to the next.
        arguments = "-nostdin -v error -y -cpuflags 0 -threads 1 -flags +bitexact".split() +
                    # The cooker trims Vorbis, since ffmpeg cuts the end off a short sound.
                    (["-flags2", "+skip_manual", "-f", "ogg"] if stored == "vorbis" else ["-f", "mp3"]) +
                    ["-i", ctx.file.src] +
                    "-map 0:a:0 -map_metadata -1 -flags +bitexact -fflags +bitexact -f wav -rf64 auto -c:a".split() +
                    # A lossy sound may peak above full scale, which lowering its level mends.
                    ["pcm_f32le" if ctx.attr.normalize else "pcm_s16le", decoded],
        inputs = [ctx.file.src],
        outputs = [decoded],
        staged_as = {ctx.file.src: "source.sound", decoded: "decoded.wav"},
        tools = ctx.attr.tools,
        mnemonic = "AudioDecode",
        quiet = True,
        if_missing = _FFMPEG,
    )
    return decoded

def _encode(ctx, inputs, options, out):
    if ctx.attr.vorbis_quality < -1 or ctx.attr.vorbis_quality > 10:
        fail("vorbis_quality must be from -1 to 10")
    samples = _declare(ctx, "samples.wav")
    ctx.actions.cook("audio_wav", inputs = inputs, outputs = [samples], options = options)
    ctx.actions.run(
        executable = "oggenc",
        # With no serial number, it draws one.
        arguments = ["--quiet", "--serial=1", "--discard-comments", "--quality=%d" % ctx.attr.vorbis_quality, "-o", out, samples],
        inputs = [samples],
        outputs = [out],
        staged_as = {samples: "samples.wav", out: "encoded.ogg"},
        tools = ctx.attr.tools,
        mnemonic = "Vorbis",
        cooker = "audio_vorbis",
        quiet = True,
        if_missing = _OGGENC,
    )

def _audio(ctx):
    options = {name: getattr(ctx.attr, name) for name in ["format", "sample_rate", "channels", "normalize", "loop"]}
    options["platform_format"] = ctx.platform.audio.get("format")
    plan = _plan(ctx, options)
    inputs = [ctx.file.src] + ([_decode(ctx, plan["decode"])] if plan["decode"] else [])
    out = ctx.actions.declare_file(ctx.label.name + ".snd")
    if plan["encode"]:
        _encode(ctx, inputs, options, out)
    else:
        ctx.actions.cook("audio", inputs = inputs, outputs = [out], options = options)
    return [ctx.asset(file = out, type = "audio")]

audio = rule(
    implementation = _audio,
    doc = """Cooks a WAV, FLAC, Ogg Vorbis or MP3 file into what a mixer reads in place or streams.

```
audio(name = "theme", src = "theme.wav", format = "vorbis", loop = True)
```

See docs/audio.md.""",
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True, doc = "The sound. Its kind is told by content."),
        "format": attr.string(
            default = None,
            values = ["pcm16", "adpcm", "vorbis"],
            doc = """How the samples are stored. `adpcm` is IMA's, and a quarter of the size. Unset keeps Ogg Vorbis
and MP3 that need no work, and otherwise is the platform's, or `pcm16`.""",
        ),
        "sample_rate": attr.int(default = None, doc = "From 1,000 to 768,000 Hz. Unset keeps the source's."),
        "channels": attr.int(default = None, doc = "How many channels to mix to. Unset keeps the source's."),
        "normalize": attr.data(default = None, doc = "The loudness to bring it to, in LUFS. True means -18."),
        "loop": attr.data(
            default = None,
            doc = """Unset keeps the file's loop points, and False drops them. True keeps them, or loops the whole sound if it has none.

A pair is the first frame that repeats and one past the last: `(2, 6)` repeats frames 2 to 5 of the source.""",
        ),
        "vorbis_quality": attr.int(default = 5, doc = "That of `oggenc`, from -1 to 10, where Vorbis is encoded."),
        "tools": attr.tool_list(doc = "A `tool` named `ffmpeg` or `oggenc`, in place of the program on the PATH."),
    },
)

importer([".wav", ".flac", ".ogg", ".oga", ".mp3"], audio)
