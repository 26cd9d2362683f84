/* Mixes a scene's sounds. The mix is a function of the time, and keeps no state. */
#ifndef VIEWER_MIXER_H
#define VIEWER_MIXER_H

#include "script.h"

enum { MIX_RATE = 48000, MIX_CHANNELS = 2 };

ab_result sounds_register(ab_store *store);

/* Reads a sound of any format that the viewer plays, as ab_audio_decode does. */
size_t sound_read(ab_store *store, ab_handle sound, uint64_t first_frame, int16_t *samples, size_t capacity);

/* Writes frames of the script's sounds over an ambience, which repeats. */
void mix(ab_store *store, ab_handle ambience, const struct script *script, uint64_t first_frame, int16_t *samples,
         size_t frames);

#endif
