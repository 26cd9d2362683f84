/* Turns sounds into 16-bit samples, frame after frame. These keep no state, allocate
 * nothing, and may be called from any thread, such as a mixer's.
 * Include abuild.h, not this. */
#ifndef ABUILD_ADPCM_H
#define ABUILD_ADPCM_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Decodes a pcm16 or adpcm sound from first_frame on, into as many whole frames as fit
 * in capacity samples. Returns the number of frames: fewer at the sound's end, and 0
 * for another format or a NULL sound. It does not follow loops. */
size_t ab_audio_decode(const ab_audio *audio, uint64_t first_frame, int16_t *samples, size_t capacity);

/* Decodes one block of IMA ADPCM, as of a sound that is read in ranges, leaving out
 * its first skip frames. size is the sound's block_bytes. Returns the number of
 * frames, which is 0 if no block of these channels has that size. */
size_t ab_adpcm_decode(const void *block, size_t size, uint32_t channels, uint32_t skip, int16_t *samples,
                       size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
