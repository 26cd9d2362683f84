#include "mixer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STB_VORBIS_HEADER_ONLY
#include <stb/stb_vorbis.h>

#include "problems.h"

enum { WINDOW_SAMPLES = 4096, CHUNK_FRAMES = 1024 };

/* The data of a Vorbis asset. The other formats are read in place. */
struct decoded {
    short *samples;
    uint64_t frames;
};

static ab_result load(void *user, ab_asset *asset) {
    const ab_audio *audio = asset->root;
    (void)user;
    asset->data = NULL;
    if (audio->format != AB_AUDIO_FORMAT_VORBIS || audio->encoded.count > INT_MAX) return AB_OK;
    int channels, rate;
    short *samples = NULL;
    int frames =
        stb_vorbis_decode_memory(ab_audio_encoded(audio), (int)audio->encoded.count, &channels, &rate, &samples);
    if (frames <= 0 || channels != (int)audio->channels) {
        free(samples);
        return AB_OK;
    }
    struct decoded *decoded = asset->data = resized(NULL, 1, sizeof *decoded);
    *decoded = (struct decoded){samples, (uint64_t)frames};
    return AB_OK;
}

static void unload(void *user, const ab_asset *asset) {
    struct decoded *decoded = asset->data;
    (void)user;
    if (decoded) free(decoded->samples);
    free(decoded);
}

ab_result sounds_register(ab_store *store) {
    return ab_register_hooks(store, "audio", &(ab_hooks){.load = load, .unload = unload});
}

size_t sound_read(ab_store *store, ab_handle sound, uint64_t first_frame, int16_t *samples, size_t capacity) {
    const ab_audio *audio = ab_get_audio(store, sound);
    if (audio->format == AB_AUDIO_FORMAT_PCM16 || audio->format == AB_AUDIO_FORMAT_ADPCM) {
        return ab_audio_decode(audio, first_frame, samples, capacity);
    }
    const struct decoded *decoded = ab_data_of(store, sound);
    if (!decoded) problem("the viewer cannot decode %s: give it format = \"adpcm\"", name_of(store, sound));
    if (!decoded || first_frame >= decoded->frames) return 0;
    size_t frames = capacity / audio->channels;
    if (frames > decoded->frames - first_frame) frames = (size_t)(decoded->frames - first_frame);
    memcpy(samples, decoded->samples + first_frame * audio->channels, frames * audio->channels * sizeof *samples);
    return frames;
}

/* A sound, with the frames of it that were last read. */
struct voice {
    ab_store *store;
    ab_handle sound;
    uint32_t channels;
    uint64_t loop_start, loop_end; /* an end of 0 plays it once */
    uint64_t first, count;
    int16_t window[WINDOW_SAMPLES];
};

/* Adds a frame's first two channels, or its only one twice. */
static void add_frame(struct voice *v, uint64_t frame, float gain, float *sum) {
    if (v->loop_end && frame >= v->loop_end)
        frame = v->loop_start + (frame - v->loop_start) % (v->loop_end - v->loop_start);
    if (frame < v->first || frame >= v->first + v->count) {
        v->first = frame;
        v->count = sound_read(v->store, v->sound, frame, v->window, WINDOW_SAMPLES);
    }
    if (v->count == 0) return;
    const int16_t *samples = &v->window[(frame - v->first) * v->channels];
    sum[0] += gain * (float)samples[0];
    sum[1] += gain * (float)samples[v->channels > 1];
}

/* elapsed is the time since the sound began, which may be negative. */
static void add_sound(ab_store *store, ab_handle sound, bool repeats, float volume, double elapsed, float *sum,
                      size_t frames) {
    const ab_audio *audio = ab_get_audio(store, sound);
    if (!audio) return;
    struct voice v = {
        .store = store, .sound = sound, .channels = audio->channels, .loop_end = repeats ? audio->frames : 0};
    if (repeats && audio->loops.count > 0 && ab_audio_loops(audio)->end > ab_audio_loops(audio)->start) {
        v.loop_start = ab_audio_loops(audio)->start;
        v.loop_end = ab_audio_loops(audio)->end;
    }
    for (size_t i = 0; i < frames; i++) {
        double at = (elapsed + (double)i / MIX_RATE) * audio->sample_rate;
        if (!repeats && at >= (double)audio->frames) break;
        if (at < 0) continue;
        float between = (float)(at - floor(at));
        add_frame(&v, (uint64_t)at, volume * (1 - between), &sum[i * MIX_CHANNELS]);
        add_frame(&v, (uint64_t)at + 1, volume * between, &sum[i * MIX_CHANNELS]);
    }
}

static void mix_chunk(ab_store *store, ab_handle ambience, const struct script *script, double time, int16_t *samples,
                      size_t frames) {
    float sum[CHUNK_FRAMES * MIX_CHANNELS] = {0};
    add_sound(store, ambience, true, 1, time, sum, frames);
    for (size_t i = 0; i < script->count; i++) {
        const struct command *c = &script->commands[i];
        double elapsed = time - c->time;
        if (c->verb != SOUND) continue;
        if (script->period > 0 && elapsed > 0) {
            /* It may start again within these frames. */
            elapsed = fmod(elapsed, script->period);
            add_sound(store, c->sound, false, c->volume, elapsed - script->period, sum, frames);
        }
        add_sound(store, c->sound, false, c->volume, elapsed, sum, frames);
    }
    for (size_t i = 0; i < frames * MIX_CHANNELS; i++) samples[i] = (int16_t)lrintf(clamped(sum[i], -32768, 32767));
}

void mix(ab_store *store, ab_handle ambience, const struct script *script, uint64_t first_frame, int16_t *samples,
         size_t frames) {
    for (size_t done = 0; done < frames; done += CHUNK_FRAMES) {
        mix_chunk(store, ambience, script, (double)(first_frame + done) / MIX_RATE, samples + done * MIX_CHANNELS,
                  frames - done < CHUNK_FRAMES ? frames - done : CHUNK_FRAMES);
    }
}
