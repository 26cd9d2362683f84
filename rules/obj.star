"""Turns OBJ files, with their MTL files, into GLB."""

load(":convert.star", "image_places")

def _first(ctx, spellings):
    """Returns the first of the paths that is a file and that File, or None."""
    for path in spellings:
        file = ctx.source(path, mandatory = False)
        if file:
            return path, file
    return None

def _libraries(ctx, src, plan):
    """Returns the MTL files by their paths, and whether one that is named is missing."""
    if not plan["uses_materials"]:
        return {}, False
    found = [_first(ctx, library["spellings"]) for library in plan["libraries"]]
    if not any(found):
        # A model and its library are often renamed together, after the export.
        own = _first(ctx, ["./" + src.basename.rpartition(".")[0] + extension for extension in (".mtl", ".MTL")])
        if own:
            return dict([own]), False
    for library, file in zip(plan["libraries"], found):
        if not file and library["spellings"][0].startswith("../" * len(src.short_path.split("/"))):
            # It is outside the workspace, where it may well exist, and this says so.
            ctx.source(library["spellings"], where = library["where"])
        if not file:
            ctx.warn(
                "%s needs %s, which does not exist, so its materials are plain grey" % (library["where"], library["spellings"][0]),
                fix = "put it beside the model, spelt in the same case, or give the materials with `replace`",
            )
    return dict([file for file in found if file]), not all(found)

def obj_to_glb(ctx, src):
    """Declares the actions that make a GLB of an OBJ file.

    Args:
      ctx: the rule's context.
      src: the File.

    Returns:
      A struct with the File `glb`, and `find_image`.
    """
    plan, glb, images = [ctx.actions.declare_file(ctx.label.name + ".parts/" + name) for name in ("libraries.json", "converted.glb", "images.json")]
    ctx.actions.cook("obj_scan", inputs = [src], outputs = [plan])
    libraries, incomplete = _libraries(ctx, src, json.decode(ctx.read(plan)))
    ctx.actions.cook(
        "obj",
        inputs = [src] + libraries.values(),
        outputs = [glb, images],
        options = {"libraries": libraries.keys(), "incomplete": incomplete},
    )
    needs = json.decode(ctx.read(images))

    def find_image(ctx, spellings, _where):
        need = needs[spellings[0].removeprefix("./")]
        places = image_places(src, need["spellings"])

        # If it is missing, the error gives the line that names it.
        ctx.source(places, where = need["where"])
        return places

    return struct(glb = glb, find_image = find_image)
