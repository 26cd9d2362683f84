"""A studio's own rule, which compiles a conversation to JSON."""

def _dialogue(ctx):
    lines = []
    voices = []
    for index, text in enumerate(ctx.read(ctx.file.src).splitlines()):
        text = text.strip()
        place = "%s:%d:" % (ctx.file.src.path, index + 1)
        if not text or text.startswith("#"):
            continue
        if text.startswith("@"):
            if not lines or "voice" in lines[-1]:
                fail(place, "this sound has no line: put it below the words that it speaks")

            # The asset holds a slot number. The pak maps that to the sound's ID.
            lines[-1]["voice"] = len(voices)
            voices.append(ctx.reference(text[1:].strip()))
            continue
        speaker, colon, words = text.partition(":")
        if not colon:
            fail(place, "this line has no speaker: write it as \"SPEAKER: words\"")
        lines.append({"speaker": speaker.strip(), "text": words.strip()})

    out = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(out, json.encode(lines))
    return [ctx.asset(file = out, type = "dialogue", references = voices)]

dialogue = rule(
    implementation = _dialogue,
    doc = "Compiles a conversation to JSON, and brings its voices into the pak.",
    attrs = {
        "src": attr.label(
            allow_single_file = [".txt"],
            mandatory = True,
            doc = "Lines of `SPEAKER: words`. Below one, `@FILE` names its sound.",
        ),
    },
)
