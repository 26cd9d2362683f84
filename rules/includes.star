"""Finds the files that a source includes."""

def from_root(path):
    """Takes the dots out of a path.

    Args:
      path: one from the workspace's root.

    Returns:
      A path that starts with //, or None if it leaves the workspace.
    """
    names = []
    for name in path.split("/"):
        if name == "..":
            if not names:
                return None
            names.pop()
        elif name not in ("", "."):
            names.append(name)
    return "//" + "/".join(names) if names else None

def _places(include, beside, folders):
    name = include["name"].replace("\\", "/")
    if name.startswith("/"):
        roots = [""]
    else:
        roots = (folders + [beside] if include["angled"] else [beside] + folders) + [""]
    return list({place: None for place in [from_root(root + "/" + name) for root in roots] if place})

def find_includes(ctx, src, include_dirs, key):
    """Reads a shader and all that it might include, whichever branches it takes.

    Args:
      ctx: the rule's context.
      src: the File.
      include_dirs: folders, from the package or from //.
      key: a name for the scans' folder, which no other call has.

    Returns:
      A struct. `files` starts with src, and `includes` has for each a dict from an
      include as it is written to its index, unless it is missing. `stage`, `hlsl`
      and `subgroups` are what the text tells, and `guess` lists the stages that src
      looks like.
    """
    folders = [folder if folder.startswith("//") else ctx.label.package + "/" + folder for folder in include_dirs]
    folders.append(src.short_path.rpartition("/")[0])
    files, index, scans, includes = [src], {src.path: 0}, [], []
    for _ in range(1 << 20):
        # All the files of one depth are scanned at once.
        level = files[len(scans):]
        if not level:
            break
        outputs = [ctx.actions.declare_file("%s.parts/%s/%d.json" % (ctx.label.name, key, len(scans) + i)) for i in range(len(level))]
        for file, out in zip(level, outputs):
            ctx.actions.cook("shader_scan", inputs = [file], outputs = [out])
        for file, out in zip(level, outputs):
            scans.append(json.decode(ctx.read(out)))
            includes.append({})
            for include in scans[-1]["includes"]:
                places = _places(include, file.short_path.rpartition("/")[0], folders)
                found = ctx.source(places, mandatory = False) if places else None
                if found and found.path not in index:
                    index[found.path] = len(files)
                    files.append(found)
                if found:
                    includes[-1][("<" if include["angled"] else '"') + include["name"]] = index[found.path]
    return struct(
        files = files,
        includes = includes,
        stage = ([scan["stage"] for scan in scans if scan["stage"]] + [""])[0],
        guess = scans[0]["guess"],
        hlsl = not scans[0]["version"] and any([scan["hlsl"] for scan in scans]),
        subgroups = any([scan["subgroups"] for scan in scans]),
    )
