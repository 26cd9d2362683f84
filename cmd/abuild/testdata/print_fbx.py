"""Prints the vertices of the FBX files named after --, as Blender imports them."""

import sys

import bpy

for path in sys.argv[sys.argv.index("--") + 1 :]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, use_anim=False)
    graph = bpy.context.evaluated_depsgraph_get()
    lines = [
        "v {} {} {}".format(*(thing.matrix_world @ vertex.co))
        for thing in bpy.context.scene.objects
        if thing.type == "MESH"
        for vertex in thing.evaluated_get(graph).data.vertices
    ]
    print("\nfile", *lines, sep="\n", flush=True)
