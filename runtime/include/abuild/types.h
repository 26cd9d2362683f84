/* Code generated from the schema files. DO NOT EDIT. */
#ifndef ABUILD_TYPES_H
#define ABUILD_TYPES_H

#include "layout.h"
#include "atlas.h"
#include "audio.h"
#include "material.h"
#include "mesh.h"
#include "prefab.h"
#include "texture.h"

/* Expands X(name, NAME) for each built-in type of asset. */
#define AB_BUILTIN_TYPES(X) \
    X(atlas, ATLAS) \
    X(audio, AUDIO) \
    X(material, MATERIAL) \
    X(mesh, MESH) \
    X(prefab, PREFAB) \
    X(texture, TEXTURE)

#endif
