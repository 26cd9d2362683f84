/* Code generated from audio.schema. DO NOT EDIT. */
#ifndef ABUILD_AUDIO_SCHEMA_H
#define ABUILD_AUDIO_SCHEMA_H

#include "versions.h"

typedef struct ab_audio_loop ab_audio_loop;
typedef struct ab_audio_seek_point ab_audio_seek_point;
typedef struct ab_audio ab_audio;

/* How samples are stored. */
typedef uint32_t ab_audio_format;
#define AB_AUDIO_FORMAT_PCM16 1u
#define AB_AUDIO_FORMAT_ADPCM 2u
#define AB_AUDIO_FORMAT_VORBIS 3u
#define AB_AUDIO_FORMAT_MP3 4u

/* Which way a loop plays. */
typedef uint32_t ab_audio_loop_mode;
#define AB_AUDIO_LOOP_MODE_FORWARD 0u
#define AB_AUDIO_LOOP_MODE_ALTERNATING 1u
#define AB_AUDIO_LOOP_MODE_BACKWARD 2u

/* Frames that repeat. */
struct AB_ALIGNED_8 ab_audio_loop {
    /* the first frame */
    uint64_t start;
    /* one past the last frame */
    uint64_t end;
    ab_audio_loop_mode mode;
    /* how many times it plays; 0 for ever */
    uint32_t count;
};
AB_ASSERT_SIZE(ab_audio_loop, 24);
AB_ASSERT_ALIGNMENT(ab_audio_loop, 8);
AB_ASSERT_OFFSET(ab_audio_loop, start, start, 0);
AB_ASSERT_OFFSET(ab_audio_loop, end, end, 8);
AB_ASSERT_OFFSET(ab_audio_loop, mode, mode, 16);
AB_ASSERT_OFFSET(ab_audio_loop, count, count, 20);

/* A place at which decoding can start. */
struct AB_ALIGNED_8 ab_audio_seek_point {
    /* the first that is decoded, counting the skipped ones */
    uint64_t frame;
    /* in bytes, into the samples or the encoded bytes */
    uint64_t offset;
};
AB_ASSERT_SIZE(ab_audio_seek_point, 16);
AB_ASSERT_ALIGNMENT(ab_audio_seek_point, 8);
AB_ASSERT_OFFSET(ab_audio_seek_point, frame, frame, 0);
AB_ASSERT_OFFSET(ab_audio_seek_point, offset, offset, 8);

/* A sound. A frame is one sample for each channel. */
struct AB_ALIGNED_8 ab_audio {
    ab_audio_format format;
    /* frames a second
     * From 1 to 768000. */
    uint32_t sample_rate;
    /* From 1 to 256. */
    uint32_t channels;
    /* the speakers, in the bits that WAV uses; 0 if unknown */
    uint32_t channel_mask;
    uint64_t frames;
    /* frames in a block of adpcm; else 0 */
    uint32_t block_frames;
    /* bytes in a block of adpcm; else 0 */
    uint32_t block_bytes;
    /* decoded frames to drop before the sound's first */
    uint32_t skip_frames;
    /* decoded frames that may be wrong after a seek */
    uint32_t preroll_frames;
    ab_pointer loops;
    /* in order of frame; empty for short pcm16 and adpcm */
    ab_pointer seek_points;
    /* pcm16: frame after frame */
    ab_pointer samples;
    /* the other formats' bytes */
    ab_pointer encoded;
};
#define AB_AUDIO_MAGIC 0x44554141u
#define AB_AUDIO_VERSION 1u
AB_ASSERT_SIZE(ab_audio, 72);
AB_ASSERT_ALIGNMENT(ab_audio, 8);
AB_ASSERT_OFFSET(ab_audio, format, format, 0);
AB_ASSERT_OFFSET(ab_audio, sample_rate, sample_rate, 4);
AB_ASSERT_OFFSET(ab_audio, channels, channels, 8);
AB_ASSERT_OFFSET(ab_audio, channel_mask, channel_mask, 12);
AB_ASSERT_OFFSET(ab_audio, frames, frames, 16);
AB_ASSERT_OFFSET(ab_audio, block_frames, block_frames, 24);
AB_ASSERT_OFFSET(ab_audio, block_bytes, block_bytes, 28);
AB_ASSERT_OFFSET(ab_audio, skip_frames, skip_frames, 32);
AB_ASSERT_OFFSET(ab_audio, preroll_frames, preroll_frames, 36);
AB_ASSERT_OFFSET(ab_audio, loops, loops, 40);
AB_ASSERT_OFFSET(ab_audio, seek_points, seek_points, 48);
AB_ASSERT_OFFSET(ab_audio, samples, samples, 56);
AB_ASSERT_OFFSET(ab_audio, encoded, encoded, 64);

static inline const ab_audio_loop *ab_audio_loops(const ab_audio *v) {
    return (const ab_audio_loop *)ab_pointer_data(&v->loops);
}

static inline const ab_audio_seek_point *ab_audio_seek_points(const ab_audio *v) {
    return (const ab_audio_seek_point *)ab_pointer_data(&v->seek_points);
}

static inline const int16_t *ab_audio_samples(const ab_audio *v) {
    return (const int16_t *)ab_pointer_data(&v->samples);
}

static inline const uint8_t *ab_audio_encoded(const ab_audio *v) {
    return (const uint8_t *)ab_pointer_data(&v->encoded);
}

static inline int ab_validate_audio_format(ab_validator *c, const ab_audio_format *v);
static inline int ab_validate_audio_loop_mode(ab_validator *c, const ab_audio_loop_mode *v);
static inline int ab_validate_audio_loop(ab_validator *c, const ab_audio_loop *v);
static inline int ab_validate_audio(ab_validator *c, const ab_audio *v);

static inline int ab_validate_audio_format(ab_validator *c, const ab_audio_format *v) {
    (void)c;
    switch (*v) {
    case AB_AUDIO_FORMAT_PCM16:
    case AB_AUDIO_FORMAT_ADPCM:
    case AB_AUDIO_FORMAT_VORBIS:
    case AB_AUDIO_FORMAT_MP3:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_audio_loop_mode(ab_validator *c, const ab_audio_loop_mode *v) {
    (void)c;
    switch (*v) {
    case AB_AUDIO_LOOP_MODE_FORWARD:
    case AB_AUDIO_LOOP_MODE_ALTERNATING:
    case AB_AUDIO_LOOP_MODE_BACKWARD:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_audio_loop(ab_validator *c, const ab_audio_loop *v) {
    (void)c, (void)v;
    if (!ab_validate_audio_loop_mode(c, &v->mode)) return ab_invalid(c, "AudioLoop.mode");
    return 1;
}

static inline int ab_validate_audio(ab_validator *c, const ab_audio *v) {
    (void)c, (void)v;
    if (!ab_validate_audio_format(c, &v->format)) return ab_invalid(c, "Audio.format");
    if (!ab_uint_within(v->sample_rate, 1u, 768000u)) return ab_invalid(c, "Audio.sample_rate");
    if (!ab_uint_within(v->channels, 1u, 256u)) return ab_invalid(c, "Audio.channels");
    if (!ab_enter_pointer(c, &v->loops, AB_SHAPE_ARRAY, 24, 8)) return ab_invalid(c, "Audio.loops");
    {
        const ab_audio_loop *p1 = (const ab_audio_loop *)c->target;
        for (size_t i2 = 0; i2 < v->loops.count; i2++) {
            if (!ab_validate_audio_loop(c, &p1[i2])) return ab_invalid(c, "Audio.loops");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->seek_points, AB_SHAPE_ARRAY, 16, 8)) return ab_invalid(c, "Audio.seek_points");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->samples, AB_SHAPE_ARRAY, 2, 16)) return ab_invalid(c, "Audio.samples");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->encoded, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "Audio.encoded");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_audio(ab_validator *c, const void *root) {
    return ab_validate_audio(c, (const ab_audio *)root);
}

static inline const ab_asset_type *ab_type_of_audio(void) {
    static const ab_asset_type type = {
        "audio", AB_AUDIO_MAGIC, AB_AUDIO_VERSION, 72,
        ab_validate_root_of_audio, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
