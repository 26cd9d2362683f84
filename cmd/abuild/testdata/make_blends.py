"""Makes the .blend files that the tests cook, in the working folder."""

import os
from typing import Any

import bpy


def start() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0


def save(path: str) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(path), relative_remap=False, compress=True)


def picture(path: str, red: float) -> Any:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    image = bpy.data.images.new(os.path.basename(path), 8, 8)
    image.pixels = [red, 0.5, 0.25, 1.0] * 64
    image.filepath_raw, image.file_format = os.path.abspath(path), "PNG"
    image.save()
    return image


def named(image: Any, path: str) -> Any:
    image.filepath_raw = path
    return image


def cube(name: str, maps: dict[str, Any]) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=2)
    thing = bpy.context.object
    thing.name = thing.data.name = name
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    tree = material.node_tree
    shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    for socket, image in maps.items():
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = image
        tree.links.new(node.outputs["Color"], shader.inputs[socket])
    thing.data.materials.append(material)
    return thing


def link(path: str, name: str, stored: str) -> None:
    with bpy.data.libraries.load(os.path.abspath(path), link=True) as (_, wanted):
        wanted.collections = [name]
    instance = bpy.data.objects.new(name + "Instance", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", wanted.collections[0]
    bpy.context.scene.collection.objects.link(instance)
    wanted.collections[0].library.filepath = stored


def collect(name: str) -> None:
    collection = bpy.data.collections.new(name)
    for thing in list(bpy.context.scene.objects):
        collection.objects.link(thing)
    bpy.context.scene.collection.children.link(collection)


def hero() -> None:
    """Is in centimetres, 6 wide by its modifier, and stands 10 up Blender's Z."""
    start()
    bpy.context.scene.unit_settings.scale_length = 0.01
    packed = picture("gone/glow.png", 0.1)
    packed.pack()
    os.remove("gone/glow.png")
    glow = "Emission Color" if bpy.app.version >= (4, 0) else "Emission"
    body = cube("Body", {"Base Color": named(picture("textures/skin.png", 0.2), "C:\\Art\\skin.png"), glow: packed})
    body.location.z, body["health"] = 10, 42
    body.modifiers.new("Three", "ARRAY").count = 3
    body.shape_key_add(name="Basis")
    smile = body.shape_key_add(name="Smile")
    smile.data[0].co.z -= 5

    bpy.ops.object.armature_add()
    rig = bpy.context.object
    body.parent = rig
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    body.modifiers.new("Rig", "ARMATURE").object = rig
    for frame in (0, 24):
        rig.pose.bones["Bone"].location.x, smile.value = frame, frame / 24
        rig.pose.bones["Bone"].keyframe_insert("location", frame=frame)
        smile.keyframe_insert("value", frame=frame)
    rig.animation_data.action.name = "Walk"
    bpy.context.scene.frame_set(0)
    bpy.ops.object.camera_add()
    bpy.ops.object.light_add(type="SPOT")

    script = bpy.data.texts.new("auto.py")
    script.write("import bpy\nbpy.data.objects['Body']['health'] = 0\n")
    script.use_module = True
    save("hero.blend")


def village() -> None:
    """Links a house, which links a door, whose roughness the exporter must convert."""
    start()
    color, rough = picture("lib/parts/wood.png", 0.3), picture("lib/parts/rough.png", 0.4)
    cube("Door", {"Base Color": named(color, "//wood.png"), "Roughness": named(rough, "//rough.png")})
    collect("Doors")
    save("lib/parts/door.blend")
    start()
    cube("House", {})
    link("lib/parts/door.blend", "Doors", "//parts/door.blend")
    collect("Houses")
    save("lib/house.blend")
    start()
    link("lib/house.blend", "Houses", "//lib/house.blend")
    for library in bpy.data.libraries:
        if library.parent:
            library.filepath = "//lib/parts/door.blend"
    save("village.blend")


hero()
village()
