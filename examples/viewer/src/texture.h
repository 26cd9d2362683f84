/* Gives each texture to the GPU as it loads, in its cooked blocks. */
#ifndef VIEWER_TEXTURE_H
#define VIEWER_TEXTURE_H

#include "abuild.h"

ab_result textures_register(ab_store *store);

/* Binds a texture with this many faces, and returns it. Anything else gives NULL, as
 * does a format that the driver lacks, which is reported. */
const ab_texture *texture_bind(ab_store *store, ab_handle handle, unsigned faces, unsigned unit, ab_sampler sampler);

#endif
