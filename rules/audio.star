"""Sounds."""

def _audio(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".snd")
    ctx.actions.cook(
        "audio",
        inputs = [ctx.file.src],
        outputs = [out],
        options = {"format": ctx.attr.format, "loop": ctx.attr.loop},
    )
    return [ctx.asset(file = out, type = "audio")]

audio = rule(
    implementation = _audio,
    doc = "Cooks a WAV file into samples that a mixer reads in place.",
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True, doc = "The sound."),
        "format": attr.string(default = "pcm16", values = ["pcm16"], doc = "How the samples are stored."),
        "loop": attr.bool(
            default = None,
            doc = "Unset keeps the file's loop points, False drops them, and True loops the whole of a sound that has none.",
        ),
    },
)

importer([".wav"], audio)
