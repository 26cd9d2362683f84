"""Matches the keys of a model's `replace` and `parts` to its parts."""

def _matches(pattern, name):
    pieces = pattern.split("*")
    if pattern == name or len(pieces) == 1:
        return pattern == name
    if not name.startswith(pieces[0]):
        return False
    at = len(pieces[0])
    for piece in pieces[1:-1]:
        at = name.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return name[at:].endswith(pieces[-1])

def _pairs(text):
    text = "^%s$" % text.lower()
    return set([text[i:i + 2] for i in range(len(text) - 1)])

def _suggest(word, choices, otherwise):
    """Names the choice with the most pairs of letters in common, if it has half."""
    wanted, best, most = _pairs(word), None, 0.5
    for choice in choices:
        pairs = _pairs(choice)
        share = 2 * len(wanted & pairs) / (len(wanted) + len(pairs))
        if share > most:
            best, most = choice, share
    return "did you mean %r?" % best if best else otherwise

def _listed(names):
    return ", ".join(names[:12]) + (", and %d more" % (len(names) - 12) if len(names) > 12 else "")

def _select(attr, keys, parts, is_shared):
    """Yields each key with the parts that it matches, the most specific key last."""
    selected = []
    for key in sorted(keys, key = lambda key: ("*" not in key, len(key.replace("*", "")))):
        found = [part for part in parts if any([_matches(key, name) for name in part.names])]
        if not found and not ("*" in key and is_shared(attr)):
            names = [part.names[0] for part in parts]
            kin = [name for name in names if name.startswith(key.partition("/")[0] + "/")] or names
            there = "it has " + _listed(kin) if kin else "it has none"
            advice = _suggest(key, [name for part in parts for name in part.names], "")
            fail("%s: %r matches no part of the model; %s" % (attr, key, there + ("; " + advice if advice else "")))
        selected.append((key, found))
    return selected

def match_overrides(ctx, parts, attributes, is_shared):
    """Works out what `replace` and `parts` say of each part.

    Args:
      ctx: the rule's context.
      parts: a struct for each, with its `kind` and the `names` that it answers to,
        its own first.
      attributes: for each kind, the names of the attributes that fit it.
      is_shared: tells whether an attribute came from `defaults`, where a pattern
        need not match in every file.

    Returns:
      A struct of two dicts by part name: `replace` has (key, reference), and
      `attrs` has dicts.
    """
    replace, attrs = {}, {}
    for key, found in _select("replace", ctx.attr.replace.keys(), parts, is_shared):
        for part in found:
            replace[part.names[0]] = (key, ctx.attr.replace[key])

    for key, found in _select("parts", ctx.attr.parts.keys(), parts, is_shared):
        given = ctx.attr.parts[key]
        if type(given) != "dict":
            fail('parts: %r has a %s, and needs a dict of attributes, as in {"image/*": {"max_size": 256}}' % (key, type(given)))
        kinds = sorted(set([part.kind for part in found]))
        if not found or (is_shared("parts") and "/" not in key):
            kinds = attributes.keys()
        fitting = sorted(set([name for kind in kinds for name in attributes[kind]]))
        for name in given:
            if name not in fitting:
                owners = [kind for kind in attributes if name in attributes[kind]]
                if owners:
                    advice = "it is for %s" % " and ".join(['"%s/..."' % kind for kind in owners])
                else:
                    advice = _suggest(str(name), fitting, "it takes " + (", ".join(fitting) or "none"))
                fail("parts: %r has no attribute %s; %s" % (key, name, advice))
        for part in found:
            fits = {name: value for name, value in given.items() if name in attributes[part.kind] and value != None}
            attrs[part.names[0]] = attrs.get(part.names[0], {}) | fits
    return struct(replace = replace, attrs = attrs)
