"""Turns FBX and .blend files into GLB, with the programs that can read them."""

CONVERTED = [".fbx", ".blend"]

_ASSIMP = """install it: `apt install assimp-utils`, `dnf install assimp`, `brew install assimp` \
or, on Windows, `vcpkg install assimp[tools]`"""

def _fbx(ctx, src, glb):
    # A file that assimp would refuse gets a better error here.
    checked = ctx.actions.declare_file(ctx.label.name + ".parts/fbx_version")
    ctx.actions.cook("fbx_scan", inputs = [src], outputs = [checked])
    ctx.read(checked)
    ctx.actions.run(
        executable = "assimp",
        arguments = ["export", "./" + src.path, glb.path, "-fglb2", "--limit-bone-weights"],
        inputs = [src],
        outputs = [glb],
        mnemonic = "Fbx",
        cook = "fbx",
        quiet = True,
        install = _ASSIMP,
    )

def convert_to_glb(ctx, src):
    """Declares the actions that make a GLB of a file.

    Args:
      ctx: the rule's context.
      src: a File that ends in one of CONVERTED.

    Returns:
      A struct with the File `glb`, and `find_image`.
    """
    glb = ctx.actions.declare_file(ctx.label.name + ".parts/converted.glb")
    _fbx(ctx, src, glb)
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
