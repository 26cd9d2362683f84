"""The `channels` of a texture, which pack several images into one."""

CHANNELS = attr.label_table(
    allow_files = True,
    default = None,
    doc = """In place of `src`, packs several images into one: what fills r, g, b and a, as a dict or as a list
in that order. Each is an image, a number from 0 to 1, or an image with a channel to take or
"invert", as in `("orm.png", "g", "invert")`.""",
)

_LETTERS = {"red": "r", "green": "g", "blue": "b", "alpha": "a"}

def _letters(word):
    """Returns the channels that a word such as "g", "green" or "rgb" names, or None."""
    if type(word) != "string" or not word:
        return None
    letters = list(_LETTERS.get(word.lower(), word.lower()).elems())
    return letters if all([letter in "rgba" for letter in letters]) else None

def _entries(key, count, value, inputs):
    """Returns what the cooker takes for each of a key's channels, and adds to inputs."""
    if type(value) in ("int", "float"):
        if not (value >= 0 and value <= 1):
            fail("channels: %s is %s, and a constant is from 0 to 1" % (key, value))
        return [{"value": value}] * count
    target, words = (value[0], value[1:]) if type(value) == "list" else (value, [])
    if len(target.files.to_list()) != 1:
        fail("channels: %s gives %d files, want one" % (target.label, len(target.files.to_list())))
    input = inputs.setdefault(target.files.to_list()[0], len(inputs))
    picks = [_letters(word) for word in words if word != "invert"]
    if len(picks) > 1 or None in picks or picks and len(picks[0]) not in (1, count):
        fail('channels: %s has %s after its image, where it may have a channel of "rgba" and "invert"' % (key, ", ".join([repr(word) for word in words])))
    letters = picks[0] if picks else [""]
    return [{"input": input, "from": letters[i % len(letters)], "invert": "invert" in words} for i in range(count)]

def cook_channels(ctx, options):
    """Declares a texture that has `channels`.

    Args:
      ctx: the rule's context.
      options: the other attributes, for the cooker.

    Returns:
      The cooked file.
    """
    given = ctx.attr.channels
    if given == None:
        fail("needs the attribute src, or else channels")
    if ctx.file.src:
        fail("has both src and channels, and takes one or the other")
    if type(given) == "list":
        if len(given) > 4:
            fail("channels has %d entries, and a texture has r, g, b and a" % len(given))
        given = dict(zip(["r", "g", "b", "a"], given))

    inputs, filled = {}, {}
    for key, value in given.items():
        letters = _letters(key)
        if not letters:
            fail('channels has the key %r, want "r", "g", "b", "a" or several, as in "rgb"' % key)
        if value == None:
            continue
        for letter, entry in zip(letters, _entries(key, len(letters), value, inputs)):
            if letter in filled:
                fail("channels fills %s twice" % letter)
            filled[letter] = entry
    if not filled:
        fail("channels is empty")

    out = ctx.actions.declare_file(ctx.label.name + ".tex")
    channels = [filled.get(letter, {"value": 1 if letter == "a" else 0}) for letter in "rgba".elems()]
    ctx.actions.cook("texture", inputs = list(inputs), outputs = [out], options = options | {"channels": channels})
    return out
