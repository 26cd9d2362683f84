"""Exports a rig to the FBX file named after --, and prints its vertices half a second into its take.

Its two skinned meshes stand in different places, one has an animated shape key, and a prop hangs from a bone.
"""

import sys

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.frame_start, scene.frame_end = 0, 24
bpy.ops.object.armature_add(location=(1, 2, 0))
rig = bpy.context.object
bpy.ops.object.mode_set(mode="EDIT")
tip = rig.data.edit_bones.new("Tip")
tip.head, tip.tail, tip.parent = (0, 0, 1), (0, 1, 2), rig.data.edit_bones[0]
bpy.ops.object.mode_set(mode="OBJECT")

for index, bones in enumerate([["Bone", "Tip"], ["Tip"], []]):
    bpy.ops.mesh.primitive_cone_add(vertices=5, location=(index, 0, 1), rotation=(index, 0.3, 0))
    thing = bpy.context.object
    thing.parent, thing.scale = rig, (1, 1 + index, 1)
    for name in bones:
        thing.vertex_groups.new(name=name).add(range(6), 0.3, "REPLACE")
    if not bones:
        thing.parent_type, thing.parent_bone = "BONE", "Tip"
        continue
    thing.modifiers.new("Rig", "ARMATURE").object = rig
    for name in ("Basis", "Still", "Moving"):
        key = thing.shape_key_add(name=name, from_mix=False)
        key.data[len(name) % 6].co.x += name != "Basis"
    for frame in (0, 24):
        key.value = frame / 24
        key.keyframe_insert("value", frame=frame)

for frame in (0, 24):
    for bone in rig.pose.bones:
        bone.rotation_mode, bone.rotation_euler = "XYZ", (frame / 20, 0, frame / 40)
        bone.keyframe_insert("rotation_euler", frame=frame)
scene.frame_set(0)
bpy.ops.export_scene.fbx(
    filepath=sys.argv[-1],
    bake_anim_use_all_actions=False,
    bake_anim_use_nla_strips=False,
    bake_anim_simplify_factor=0,
)

scene.frame_set(12)
for thing in bpy.context.evaluated_depsgraph_get().objects:
    for vertex in thing.data.vertices if thing.type == "MESH" else []:
        print("\nv", *(thing.matrix_world @ vertex.co), flush=True)
