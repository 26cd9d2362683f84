/* Pictures of the assets that have no place in a world. */
#ifndef VIEWER_PREVIEW_H
#define VIEWER_PREVIEW_H

#include <stdbool.h>

#include "flat.h"

/* Whether the asset is a flat texture, an atlas or a sound. */
bool has_preview(ab_store *store, ab_handle asset);

/* Fills the screen with a texture, an atlas's pages and sprites, or a sound's waveform. */
void preview_draw(const struct flat *flat, ab_store *store, ab_handle asset, double time);

#endif
