/* Code generated from the schema files. DO NOT EDIT. */
#ifndef ABUILD_TYPES_H
#define ABUILD_TYPES_H

#include "layout.h"
#include "atlas.h"
#include "audio.h"
#include "clip.h"
#include "collider.h"
#include "level.h"
#include "material.h"
#include "mesh.h"
#include "prefab.h"
#include "schema.h"
#include "shader.h"
#include "skeleton.h"
#include "texture.h"

/* Expands X(name, NAME) for each built-in type of asset. */
#define AB_BUILTIN_TYPES(X) \
    X(atlas, ATLAS) \
    X(audio, AUDIO) \
    X(clip, CLIP) \
    X(collider, COLLIDER) \
    X(level, LEVEL) \
    X(material, MATERIAL) \
    X(mesh, MESH) \
    X(prefab, PREFAB) \
    X(schema, SCHEMA) \
    X(shader, SHADER) \
    X(skeleton, SKELETON) \
    X(texture, TEXTURE)

#endif
