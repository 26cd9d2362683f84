/* Code generated from the schema files. DO NOT EDIT. */
#ifndef ABUILD_TYPES_H
#define ABUILD_TYPES_H

#include "layout.h"
#include "audio.h"
#include "texture.h"

/* Expands X(name, NAME) for each built-in type of asset. */
#define AB_BUILTIN_TYPES(X) \
    X(audio, AUDIO) \
    X(texture, TEXTURE)

#endif
