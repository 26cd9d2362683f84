"""Exports a .blend file as a GLB, in Blender 3.4 or later.

    blender --background --python export.py -- SOURCE GLB REPORT GIVEN

GIVEN is a JSON object, from paths that the file names to the inputs that they are.
REPORT gets a JSON object. If its "needs" lists more such paths, the GLB is void, and
the script is to be run again with those files. It may have an "error" or a "warning".

An image in a file of its own is not read. A stand-in of one texel takes its place,
and where the exporter copies that unchanged, the GLB gets the file's path. Only an
image that the exporter must convert or combine with another is among the needs.
"""

from __future__ import annotations

import ctypes
import json
import os
import struct
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import bpy

Json = dict[str, Any]
STAND_IN = "abuild_stand_in_{}_"


class RefusalError(Exception):
    """What is wrong with the file, and on the next line how to mend it."""


def named_path(filepath: str, library: Any) -> str:
    """Returns a path from the source's folder, or the name alone of an absolute one."""
    path = filepath.replace("\\", "/")
    if not path.startswith("//"):
        return path.rpartition("/")[2]
    folder = os.path.dirname(bpy.data.filepath)
    owner = os.path.dirname(bpy.path.abspath(library.filepath)) if library else folder
    return os.path.relpath(os.path.join(owner, path[2:]), folder).replace(os.sep, "/")


def link_libraries(given: dict[str, str]) -> list[Json]:
    """Points each library at its input, and returns those that have none."""
    # Blender's own assets come with the program.
    bundled = tuple(filter(None, map(bpy.utils.resource_path, ("LOCAL", "SYSTEM"))))
    while True:
        needs = []
        for library in bpy.data.libraries:
            at = os.path.normpath(bpy.path.abspath(library.filepath))
            if library.packed_file or at in given.values() or at.startswith(bundled):
                continue
            path = named_path(library.filepath, None)
            if path not in given:
                needs.append({"path": path, "where": f'library "{library.name}"'})
                continue
            library.filepath = given[path]
            library.reload()
            break  # That may have changed the list.
        else:
            return needs


def check_links() -> None:
    for name in ("collections", "objects", "meshes", "materials", "armatures", "actions", "images", "node_groups"):
        for block in getattr(bpy.data, name):
            if block.library and block.users and getattr(block, "is_missing", False):
                raise RefusalError(
                    f'"{block.name}" is no longer in the library {os.path.basename(block.library.filepath)}\n'
                    "link it again, or delete what uses it"
                )


def one_texel(number: int) -> bytes:
    """Returns a PNG that is unlike any other."""
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 6, 0, 0, 0),
        b"tEXtTitle\0" + STAND_IN.format(number).encode(),
        b"IDAT" + zlib.compress(b"\0\x80\x80\x80\x80"),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def stand_in_for_images(given: dict[str, str], scratch: Path) -> list[Json]:
    """Returns the images that got a stand-in, by its number."""
    stood_in: list[Json] = []
    for image in list(bpy.data.images):
        if image.packed_file or image.source not in ("FILE", "SEQUENCE", "TILED", "MOVIE") or not image.filepath:
            continue
        path = named_path(image.filepath, image.library).replace("<UDIM>", "1001")
        image.source = "FILE"
        if path in given:
            image.filepath = given[path]
            if not image.size[0]:
                raise RefusalError(f'image "{image.name}": Blender cannot read {path}\nsave it again')
            continue
        file = scratch / (STAND_IN.format(len(stood_in)) + ".png")
        file.write_bytes(one_texel(len(stood_in)))
        image.filepath = str(file)
        names = [file.stem, os.path.splitext(image.name)[0]]
        stood_in.append({"path": path, "where": f'image "{image.name}"', "names": names})
    return stood_in


def evaluated_mesh(thing: Any) -> Any:
    graph = bpy.context.evaluated_depsgraph_get()
    return bpy.data.meshes.new_from_object(thing.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)


def apply_modifiers(thing: Any) -> None:
    """Applies all but armatures, to each shape key in turn. Blender itself would drop the keys."""
    applied = [m for m in thing.modifiers if m.type != "ARMATURE" and m.show_viewport]
    if not applied:
        return
    for modifier in thing.modifiers:
        modifier.show_viewport = modifier in applied
    old, keys = thing.data, thing.data.shape_keys
    blocks = list(keys.key_blocks) if keys else []
    thing.show_only_shape_key = True
    meshes = []
    for index in range(max(1, len(blocks))):
        thing.active_shape_key_index = index
        meshes.append(evaluated_mesh(thing))
    thing.show_only_shape_key = False
    for modifier in thing.modifiers:
        modifier.show_viewport = modifier not in applied
    thing.data = meshes[0]
    for name, value in old.items():
        thing.data[name] = value
    if not old.users and not old.library:
        name, old.name = old.name, "abuild_unapplied"
        thing.data.name = name
    if not blocks:
        return
    thing.shape_key_clear()
    for block, mesh in zip(blocks, meshes, strict=True):
        if len(mesh.vertices) != len(thing.data.vertices):
            raise RefusalError(
                f'object "{thing.name}": its modifiers give shape key "{block.name}" another number of vertices\n'
                "turn off merging in those modifiers, or apply them"
            )
        key = thing.shape_key_add(name=block.name, from_mix=False)
        points = [0.0] * (3 * len(mesh.vertices))
        mesh.vertices.foreach_get("co", points)
        key.data.foreach_set("co", points)
        key.slider_min, key.slider_max, key.value, key.mute = (
            block.slider_min,
            block.slider_max,
            block.value,
            block.mute,
        )
    if keys.animation_data:
        copy_animation(keys.animation_data, thing.data.shape_keys.animation_data_create())


def copy_animation(source: Any, target: Any) -> None:
    target.action = source.action
    if getattr(source, "action_slot", None):
        target.action_slot = source.action_slot
    for driver in source.drivers:
        target.drivers.from_existing(src_driver=driver)
    for track in source.nla_tracks:
        copy = target.nla_tracks.new()
        copy.name = track.name
        for strip in track.strips:
            if strip.action:
                copy.strips.new(strip.name, int(strip.frame_start), strip.action)


def export(path: str) -> None:
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    # Only what is shown has its modifiers evaluated.
    for block in [*bpy.data.objects, *bpy.data.collections]:
        block.hide_viewport = False
    has_shape_keys = len(bpy.data.shape_keys) > 0
    if has_shape_keys:
        for thing in [thing for thing in bpy.data.objects if thing.type == "MESH"]:
            apply_modifiers(thing)
    options = {
        "export_format": "GLB",
        "export_apply": not has_shape_keys,
        "export_extras": True,
        "export_cameras": True,
        "export_lights": True,
        "export_all_influences": True,
        "export_frame_range": False,
        "export_anim_slide_to_zero": True,
    }
    # Each version has options of its own, and refuses those of others.
    known = bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
    bpy.ops.export_scene.gltf(filepath=path, **{name: value for name, value in options.items() if name in known})


def name_images(document: Json, data: bytearray, stood_in: list[Json]) -> list[Json]:
    """Puts paths in place of stand-ins, and returns the images whose texels are needed."""
    numbers = {one_texel(number): number for number in range(len(stood_in))}
    made = []
    for image in document.get("images", []):
        view = document["bufferViews"][image["bufferView"]]
        number = numbers.get(bytes(data[view.get("byteOffset", 0) :][: view["byteLength"]]))
        if number is None:
            made.append(f"-{image.get('name', '')}-")
        else:
            image.clear()
            image["uri"] = quote(stood_in[number]["path"])
    # The exporter names what it makes after the file, or the images, that went in.
    return [image for image in stood_in if any(f"-{name}-" in result for name in image["names"] for result in made)]


def scale_lengths(document: Json, data: bytearray, unit: float) -> None:
    """Multiplies every length by the scene's unit, which the exporter ignores."""
    accessors = {}  # to the number of floats in an element, and those that are lengths
    for mesh in document.get("meshes", []):
        for primitive in mesh["primitives"]:
            for attributes in [primitive["attributes"], *primitive.get("targets", [])]:
                accessors[attributes["POSITION"]] = (3, range(3))
    for skin in document.get("skins", []):
        accessors[skin["inverseBindMatrices"]] = (16, range(12, 15))
    for clip in document.get("animations", []):
        for channel in clip["channels"]:
            if channel["target"]["path"] == "translation":
                accessors[clip["samplers"][channel["sampler"]]["output"]] = (3, range(3))
    # The exporter shares equal views, whatever they mean, so each is scaled in a copy.
    for index, (width, lengths) in sorted(accessors.items()):
        accessor = document["accessors"][index]
        for bound in accessor.keys() & {"min", "max"}:
            accessor[bound] = [value * unit for value in accessor[bound]]
        for holder in (accessor, accessor.get("sparse", {}).get("values", {})):
            if "bufferView" not in holder:
                continue
            view = document["bufferViews"][holder["bufferView"]]
            start = view.get("byteOffset", 0)
            floats = memoryview(data[start : start + view["byteLength"]]).cast("f")
            for at in range(0, len(floats), width):
                for component in lengths:
                    floats[at + component] *= unit
            holder["bufferView"] = len(document["bufferViews"])
            document["bufferViews"].append({**view, "byteOffset": len(data)})
            data += floats.tobytes()
            document["buffers"][0]["byteLength"] = len(data)
    for node in document.get("nodes", []):
        if "translation" in node:
            node["translation"] = [value * unit for value in node["translation"]]
    lights = document.get("extensions", {}).get("KHR_lights_punctual", {}).get("lights", [])
    for holder in [camera[camera["type"]] for camera in document.get("cameras", [])] + lights:
        for name in holder.keys() & {"znear", "zfar", "xmag", "ymag", "range"}:
            holder[name] *= unit


def read_glb(path: Path) -> tuple[Json, bytearray]:
    glb = path.read_bytes()
    end = 20 + int.from_bytes(glb[12:16], "little")
    return json.loads(glb[20:end]), bytearray(glb[end + 8 :])


def write_glb(path: Path, document: Json, data: bytearray) -> None:
    text = json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    if data:
        chunks += struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


@contextmanager
def muted() -> Iterator[None]:
    """Hides Blender's complaints of missing libraries, which the sandbox would take for a fault."""
    libc = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with open(os.devnull, "wb") as null:
        for stream in saved:
            os.dup2(null.fileno(), stream)
    try:
        yield
    finally:
        sys.stdout.flush()
        libc.fflush(None)
        for stream, copy in saved.items():
            os.dup2(copy, stream)


def convert(source: str, glb: Path, given: dict[str, str], scratch: Path) -> Json:
    try:
        import numpy  # noqa: F401, PLC0415
    except ImportError as error:
        # This is no fault of the file's, so it must not be cached as the file's report.
        raise RuntimeError(
            f"Blender's glTF exporter needs numpy: {error}\n"
            "install it for the Python that Blender uses, as with `apt install python3-numpy`"
        ) from error
    try:
        with muted():
            bpy.ops.wm.open_mainfile(filepath=source, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise RefusalError(
            f"Blender {bpy.app.version_string} cannot open the file\n"
            "save it again, or use a Blender as new as the one that saved it"
        ) from error
    with muted():
        if needs := link_libraries(given):
            return {"needs": needs}
    check_links()
    stood_in = stand_in_for_images(given, scratch)
    export(str(scratch / "exported.glb"))
    document, data = read_glb(scratch / "exported.glb")
    report: Json = {"needs": name_images(document, data, stood_in)}
    units = bpy.context.scene.unit_settings
    if units.system != "NONE" and units.scale_length != 1:
        scale_lengths(document, data, float(f"{units.scale_length:.7g}"))
    write_glb(glb, document, data)
    saved = tuple(bpy.data.version[:2])
    if saved > bpy.app.version[:2]:
        report["warning"] = (
            f"the file was saved by Blender {saved[0]}.{saved[1]}, and {bpy.app.version_string} may lose parts of it\n"
            "install the newer Blender"
        )
    return report


def main() -> None:
    source, glb, report, given = sys.argv[sys.argv.index("--") + 1 :]
    Path(glb).write_bytes(b"")
    inputs = {path: os.path.abspath(file) for path, file in json.loads(given).items()}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            result = convert(os.path.abspath(source), Path(glb), inputs, Path(scratch))
        except RefusalError as error:
            result = {"error": str(error)}
    Path(report).write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main()
