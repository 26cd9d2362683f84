"""Poses a glTF file straight from the specification, with nothing of abuild's.

Usage: source_poses.py FILE. It prints little-endian doubles. First the number of
nodes that have a mesh, and for each, depth first, its number of vertices and their
unmorphed positions. Then, for the rest pose and each clip, the number of times,
and for each time: the seconds, and every such node's vertices in the model.
"""

import base64
import json
import os
import struct
import sys
import urllib.parse

import numpy as np

with open(sys.argv[1], "rb") as model:
    raw = model.read()
if raw[:4] == b"glTF":
    end = 20 + struct.unpack_from("<I", raw, 12)[0]
    doc, chunk = json.loads(raw[20:end]), raw[end + 8 :]
else:
    doc = json.loads(raw)


def load(uri):
    if uri is None:
        return chunk
    if uri.startswith("data:"):
        return base64.b64decode(uri.split(",")[1])
    return open(os.path.join(os.path.dirname(sys.argv[1]), urllib.parse.unquote(uri)), "rb").read()


buffers = [load(b.get("uri")) for b in doc["buffers"]]
nodes = doc["nodes"]
parents = {child: i for i, n in enumerate(nodes) for child in n.get("children", [])}


def accessor(index):
    a = doc["accessors"][index]
    assert "sparse" not in a
    view = doc["bufferViews"][a["bufferView"]]
    kind = np.dtype({5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}[a["componentType"]])
    width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[a["type"]]
    start = view.get("byteOffset", 0) + a.get("byteOffset", 0)
    strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
    values = np.ndarray((a["count"], width), kind, buffers[view["buffer"]], start, strides).astype(float)
    return np.maximum(values / np.iinfo(kind).max, -1) if a.get("normalized") else values


def unit(q):
    return q / np.linalg.norm(q, axis=-1, keepdims=True)


def sample(sampler, rotation, times):
    keys, mode = accessor(sampler["input"])[:, 0], sampler.get("interpolation", "LINEAR")
    values = accessor(sampler["output"]).reshape(len(keys), 3 if mode == "CUBICSPLINE" else 1, -1)
    points = values[:, values.shape[1] // 2]
    times = np.clip(times, keys[0], keys[-1])
    k = np.searchsorted(keys, times, "right") - 1
    n = np.minimum(k + 1, len(keys) - 1)
    span = np.where(n > k, keys[n] - keys[k], 1)[:, None]
    u, a, b = (times - keys[k])[:, None] / span, points[k], points[n]
    if mode == "STEP":
        return a
    if mode == "CUBICSPLINE":
        return (
            (2 * u**3 - 3 * u**2 + 1) * a
            + span * (u**3 - 2 * u**2 + u) * values[k, 2]
            + (3 * u**2 - 2 * u**3) * b
            + span * (u**3 - u**2) * values[n, 0]
        )
    if not rotation:
        return a + u * (b - a)
    a, b = unit(a), unit(b)
    cosine = (a * b).sum(1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(abs(cosine), 1)), 1e-9)
    return np.sin((1 - u) * angle) * a + np.sin(u * angle) * np.where(cosine < 0, -b, b)


def pose(animation, times):
    moved = {}
    for c in animation["channels"]:
        path = c["target"]["path"]
        moved[c["target"]["node"], path] = sample(animation["samplers"][c["sampler"]], path == "rotation", times)

    def get(i, path, default):
        return (
            moved[i, path]
            if (i, path) in moved
            else np.tile(np.array(nodes[i].get(path, default), float), (len(times), 1))
        )

    worlds = {}

    def world(i):
        if i not in worlds:
            m = get(i, "matrix", np.eye(4).ravel()).reshape(-1, 4, 4).transpose(0, 2, 1)
            if "matrix" not in nodes[i]:
                x, y, z, w = unit(get(i, "rotation", [0, 0, 0, 1])).T
                cross = np.array([[0 * x, -z, y], [z, 0 * x, -x], [-y, x, 0 * x]]).transpose(2, 0, 1)
                m[:, :3, :3] = (np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross) * get(
                    i, "scale", [1, 1, 1]
                )[:, None]
                m[:, :3, 3] = get(i, "translation", [0, 0, 0])
            worlds[i] = world(parents[i]) @ m if i in parents else m
        return worlds[i]

    out = [times[:, None]]
    for i in drawn:
        mesh = doc["meshes"][nodes[i]["mesh"]]
        for p in mesh["primitives"]:
            points = np.tile(used(p, p["attributes"]["POSITION"]), (len(times), 1, 1))
            for t, target in enumerate(p.get("targets", [])):
                weights = get(i, "weights", mesh.get("weights", [0] * len(p["targets"])))
                points += weights[:, t, None, None] * used(p, target["POSITION"])
            if "skin" in nodes[i]:
                skin = doc["skins"][nodes[i]["skin"]]
                palette = np.stack([world(j) for j in skin["joints"]], 1)
                if "inverseBindMatrices" in skin:
                    palette = palette @ accessor(skin["inverseBindMatrices"])[: palette.shape[1]].reshape(
                        -1, 4, 4
                    ).transpose(0, 2, 1)
                shares = used(p, p["attributes"]["WEIGHTS_0"])
                blend = np.zeros((len(shares), palette.shape[1]))
                np.add.at(
                    blend, (np.arange(len(shares))[:, None], used(p, p["attributes"]["JOINTS_0"]).astype(int)), shares
                )
                m = (blend / blend.sum(1, keepdims=True) @ palette.reshape(len(times), -1, 16)).reshape(
                    len(times), -1, 4, 4
                )
            else:
                m = world(i)[:, None]
            out.append(((m[..., :3, :3] * points[:, :, None]).sum(3) + m[..., :3, 3]).reshape(len(times), -1))
    emit(len(times), np.hstack(out))


def used(primitive, index):
    values = accessor(index)
    return values[np.unique(accessor(primitive["indices"])).astype(int)] if "indices" in primitive else values


def emit(*arrays):
    for a in arrays:
        sys.stdout.buffer.write(np.asarray(a, "<f8").tobytes())


def walk(tops):
    return [n for top in tops for n in [top, *walk(nodes[top].get("children", []))]]


drawn = [i for i in walk(doc["scenes"][doc.get("scene", 0)]["nodes"]) if "mesh" in nodes[i]]
emit(len(drawn))
for i in drawn:
    rest = np.vstack([used(p, p["attributes"]["POSITION"]) for p in doc["meshes"][nodes[i]["mesh"]]["primitives"]])
    emit(len(rest), rest)
pose({"channels": []}, np.zeros(1))
animations = doc.get("animations", [])
for animation in animations:
    duration = max(accessor(s["input"]).max() for s in animation["samplers"])
    count = 5 if len(animations) > 20 else 50
    pose(animation, duration * np.append(np.arange(count - 1) * 0.6180339887 % 1, 1.01))
