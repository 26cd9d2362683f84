"""Prints where Blender puts a glTF file's vertices: blender -P THIS -- FILE CLIP SECONDS..."""

import json
import sys

import numpy

if "bool" not in vars(numpy):
    numpy.bool = bool  # which the importer of Blender 3.4 uses

import bpy

path, clip, *times = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=path)
for owner in list(bpy.data.objects) + list(bpy.data.shape_keys):
    data = owner.animation_data
    if data and clip:
        data.action = next((t.strips[0].action for t in data.nla_tracks if t.name == clip), None)
poses = []
scene = bpy.context.scene
shapes = {b.custom_shape for o in scene.objects if o.pose for b in o.pose.bones}
for seconds in times:
    frame = float(seconds) * scene.render.fps
    scene.frame_set(int(frame), subframe=frame % 1)
    points = []
    for o in scene.objects:
        if o.type == "MESH" and o not in shapes:
            posed = o.evaluated_get(bpy.context.evaluated_depsgraph_get())
            points += [(p.x, p.z, -p.y) for p in (posed.matrix_world @ v.co for v in posed.data.vertices)]
    poses.append(points)
print("POSES", json.dumps(poses))
