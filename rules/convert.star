"""Turns FBX and .blend files into GLB, with the programs that can read them."""

CONVERTED = [".fbx", ".blend"]

_ASSIMP = "install it (Debian and Ubuntu: `apt install assimp-utils`; Fedora: `dnf install assimp`; " + \
          "macOS: `brew install assimp`; Windows: `vcpkg install assimp[tools]`)"
_BLENDER = "install it (Debian and Ubuntu: `apt install blender python3-numpy`; Fedora: `dnf install blender`; " + \
           "macOS: `brew install --cask blender`; Windows: `winget install BlenderFoundation.Blender`)"

_MAX_BLENDER_RUNS = 32
_USUAL_DEPTH = 12

def _declare(ctx, name):
    return ctx.actions.declare_file("%s.parts/%s" % (ctx.label.name, name))

def _fbx(ctx, src):
    scanned, glb = _declare(ctx, "fbx_scan"), _declare(ctx, "converted.glb")
    ctx.actions.cook("fbx_scan", inputs = [src], outputs = [scanned])
    if not ctx.read(scanned):  # It has bones and takes alone.
        ctx.actions.cook("fbx", inputs = [src], outputs = [glb])
        return glb
    ctx.actions.run(
        executable = "assimp",
        arguments = ["export", src, glb, "-fglb2", "--limit-bone-weights"],
        inputs = [src],
        outputs = [glb],
        staged_as = {src: "source.fbx", glb: "converted.glb"},
        tools = ctx.attr.tools,
        mnemonic = "Fbx",
        cooker = "fbx",
        quiet = True,
        if_missing = _ASSIMP,
    )
    return glb

def _staged_blend(src, given):
    """Returns paths for a .blend file and those that it needs, which do not say where they lie.

    Blender works out a library's paths from where that is, so the files keep their places
    below the folder that they share. It drops a `..` that would pass the root, so that
    folder lies deep.
    """
    libraries = [file for file in given if file.extension.lower() == "blend"]
    shared = src.path.split("/")[:-1]
    for file in libraries:
        names = file.path.split("/")[:-1]
        shared = shared[:([i for i, name in enumerate(shared) if names[i:i + 1] != [name]] + [len(shared)])[0]]
    deep = "_a/" * max(len(shared), _USUAL_DEPTH)
    place = lambda file: deep + "/".join(file.path.split("/")[len(shared):])

    # Only a library that links back needs the source's name.
    paths = {src: place(src).removesuffix(src.basename) + "_abuild_source.blend"} | {file: place(file) for file in libraries}

    # The exporter names an image that it converts after its file.
    return {file: "_images/%d/%s" % (i, file.basename) for i, file in enumerate(given)} | paths

def _blend(ctx, src):
    script = _declare(ctx, "export.py")
    ctx.actions.cook("blend_script", inputs = [], outputs = [script])

    # Only Blender can tell which files it needs, and a library may link another. So
    # it runs until it asks for no more, which for most files is once.
    given = {}
    for runs in range(_MAX_BLENDER_RUNS):
        glb, report = _declare(ctx, "blend/%d.glb" % runs), _declare(ctx, "blend/%d.json" % runs)
        staged = _staged_blend(src, given.values())
        ctx.actions.run(
            executable = "blender",
            # With more threads, the order in which it sums normals varies.
            arguments = "--background --factory-startup --disable-autoexec -noaudio --threads 1 --python-exit-code 1 --python".split() +
                        [script, "--", src, glb, report, json.encode({path: staged[file] for path, file in given.items()})],
            inputs = [script, src] + given.values(),
            outputs = [glb, report],
            staged_as = staged | {script: "export.py", glb: "converted.glb", report: "report.json"},
            tools = ctx.attr.tools,
            mnemonic = "Blend",
            quiet = True,
            if_missing = _BLENDER,
        )
        needs_file = _declare(ctx, "blend/%d.needs" % runs)
        ctx.actions.cook("blend_report", inputs = [report], outputs = [needs_file])
        needs = json.decode(ctx.read(needs_file))
        if not needs:
            return glb
        for need in needs:
            given[need["path"]] = ctx.source(image_places(src, [need["path"]]), where = need["where"])
    fail("the libraries of %s link one another too deeply" % src.short_path)

def convert_to_glb(ctx, src):
    """Declares the actions that make a GLB of a file.

    Args:
      ctx: the rule's context.
      src: a File that ends in one of CONVERTED.

    Returns:
      A struct with the File `glb`, and `find_image`.
    """
    glb = (_fbx if src.extension.lower() == "fbx" else _blend)(ctx, src)
    return struct(glb = glb, find_image = lambda _ctx, spellings, _where: image_places(src, spellings))

def image_places(src, spellings):
    """Lists where to look for an image whose path an exporter wrote.

    Args:
      src: the model's File.
      spellings: the paths that the model may mean, likeliest first.

    Returns:
      Those paths, and then the image's name in the usual folders.
    """
    folders = ["", src.basename.rpartition(".")[0] + ".fbm/", "textures/", "Textures/", "../textures/", "../Textures/"]
    places = spellings + [folder + path.replace("\\", "/").rpartition("/")[2] for folder in folders for path in spellings]
    return list({place: None for place in places})
