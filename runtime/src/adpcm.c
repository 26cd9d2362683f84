/* A block starts with a word of 4 bytes for each channel: its first sample and the
 * index of its first step. Then the channels take turns with words of 8 codes, low
 * half first. The arithmetic is the standard's sum of shifted steps. */
#include <string.h>

#include "abuild.h"

enum { WORD_BYTES = 4, WORD_CODES = 8, LAST_INDEX = 88 };

static const int16_t steps[LAST_INDEX + 1] = {
    7,    8,    9,    10,   11,    12,    13,    14,    16,    17,    19,    21,    23,    25,    28,    31,    34,   37,
    41,   45,   50,   55,   60,    66,    73,    80,    88,    97,    107,   118,   130,   143,   157,   173,   190,  209,
    230,  253,  279,  307,  337,   371,   408,   449,   494,   544,   598,   658,   724,   796,   876,   963,   1060, 1166,
    1282, 1411, 1552, 1707, 1878,  2066,  2272,  2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,  5894, 6484,
    7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};

static int32_t clamp(int32_t value, int32_t low, int32_t high) { return value < low ? low : value > high ? high : value; }

/* Writes frames skip to end, a sample in every channels. */
static void decode_channel(const uint8_t *header, size_t channels, size_t skip, size_t end, int16_t *out) {
    int32_t sample = header[0] + 256 * header[1] - (header[1] >= 128 ? 65536 : 0);
    int32_t index = clamp(header[2], 0, LAST_INDEX); /* validation reads no blocks */
    if (skip == 0) *out = (int16_t)sample;
    for (size_t frame = 1; frame < end; frame++) {
        size_t i = frame - 1;
        int code = header[(1 + i / WORD_CODES) * channels * WORD_BYTES + i % WORD_CODES / 2] >> (i % 2 * 4);
        int32_t step = steps[index];
        int32_t change = (step >> 3) + (code & 1 ? step >> 2 : 0) + (code & 2 ? step >> 1 : 0) + (code & 4 ? step : 0);
        sample = clamp(code & 8 ? sample - change : sample + change, INT16_MIN, INT16_MAX);
        index = clamp(index + (code & 4 ? 2 * (code & 3) + 2 : -1), 0, LAST_INDEX);
        if (frame >= skip) out[(frame - skip) * channels] = (int16_t)sample;
    }
}

size_t ab_adpcm_decode(const void *block, size_t size, uint32_t channels, uint32_t skip, int16_t *samples,
                       size_t capacity) {
    if (!block || !samples || channels == 0 || size == 0 || size % ((uint64_t)WORD_BYTES * channels)) return 0;
    uint64_t frames = (uint64_t)(size / WORD_BYTES / channels - 1) * WORD_CODES + 1;
    if (frames > SIZE_MAX || skip >= frames) return 0;
    size_t count = frames - skip < capacity / channels ? (size_t)(frames - skip) : capacity / channels;
    for (size_t c = 0; count && c < channels; c++) {
        decode_channel((const uint8_t *)block + WORD_BYTES * c, channels, skip, skip + count, samples + c);
    }
    return count;
}

size_t ab_audio_decode(const ab_audio *audio, uint64_t first_frame, int16_t *samples, size_t capacity) {
    if (!audio || !samples || first_frame >= audio->frames) return 0;
    size_t channels = audio->channels, count = capacity / channels;
    if (count > audio->frames - first_frame) count = (size_t)(audio->frames - first_frame);
    if (audio->format == AB_AUDIO_FORMAT_PCM16) {
        memcpy(samples, ab_audio_samples(audio) + (size_t)first_frame * channels, count * channels * sizeof *samples);
        return count;
    }
    if (audio->format != AB_AUDIO_FORMAT_ADPCM) return 0;
    size_t done = 0, step = 1;
    while (done < count && step) {
        uint64_t frame = first_frame + done;
        const uint8_t *block = ab_audio_encoded(audio) + (size_t)(frame / audio->block_frames) * audio->block_bytes;
        step = ab_adpcm_decode(block, audio->block_bytes, audio->channels, (uint32_t)(frame % audio->block_frames),
                               samples + done * channels, (count - done) * channels);
        done += step;
    }
    return done;
}
