/* Prints the samples of sounds, and what clips do to their tracks and to "skeleton". */
#include "expect.h"

enum { MOST = 16 };

static ab_handle load(ab_store *store, const char *name) {
    ab_handle handle;
    OK(store, ab_load(store, ab_id_of(name), &handle));
    return handle;
}

static void print(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) printf("%.9g ", values[i]);
}

static void play_clip(const ab_clip *clip, const ab_skeleton *skeleton) {
    size_t bones = skeleton->bones.count, joints = skeleton->joints.count;
    ab_transform pose[MOST];
    ab_matrix matrices[MOST], palette[MOST];
    for (int step = -2; step < 36; step++) {
        float seconds = (float)step / 16;
        for (uint32_t i = 0; i < clip->tracks.count; i++) {
            const ab_track *track = &ab_clip_tracks(clip)[i];
            float value[MOST], cut[2] = {0, 77};
            EXPECT(ab_clip_find(clip, track->target, track->property) == track);
            print(value, ab_track_sample(track, seconds, value, MOST));
            EXPECT(ab_track_sample(track, seconds, cut, 1) == 1 && cut[0] == value[0] && cut[1] == 77);
        }
        EXPECT(ab_skeleton_pose(skeleton, step < -1 ? NULL : clip, seconds, pose, bones) == AB_OK);
        EXPECT(ab_skeleton_matrices(skeleton, pose, bones, matrices, bones) == AB_OK);
        EXPECT(ab_skeleton_palette(skeleton, matrices, bones, palette, joints) == AB_OK);
        for (size_t i = 0; i < joints; i++) print(palette[i].m, 16);
    }
    EXPECT(!ab_clip_find(clip, 999, AB_TRACK_PROPERTY_SCALE) && !ab_clip_find(NULL, 1, AB_TRACK_PROPERTY_SCALE));
    EXPECT(ab_skeleton_pose(skeleton, clip, 0, pose, bones - 1) == AB_ERROR_ARGUMENT);
    EXPECT(ab_skeleton_matrices(skeleton, pose, bones - 1, matrices, bones) == AB_ERROR_ARGUMENT);
    EXPECT(ab_skeleton_matrices(skeleton, pose, bones, matrices, bones - 1) == AB_ERROR_ARGUMENT);
    EXPECT(ab_skeleton_palette(skeleton, matrices, bones - 1, palette, joints) == AB_ERROR_ARGUMENT);
    EXPECT(ab_skeleton_palette(skeleton, matrices, bones, palette, joints - 1) == AB_ERROR_ARGUMENT);
}

/* Pieces of growing sizes start and end all over the blocks. */
static void play_sound(const ab_audio *audio) {
    uint64_t at = 0;
    for (size_t capacity = audio->channels; at < audio->frames; capacity += capacity / 2 + 1) {
        int16_t *samples = malloc(capacity * sizeof *samples);
        size_t frames = ab_audio_decode(audio, at, samples, capacity);
        EXPECT(frames == capacity / audio->channels || at + frames == audio->frames);
        for (size_t i = 0; i < frames * audio->channels; i++) printf("%d ", samples[i]);
        at += frames;
        EXPECT(at <= audio->frames && ab_audio_decode(audio, audio->frames, samples, capacity) == 0);
        free(samples);
    }
    int16_t out[9];
    const uint8_t wild[8] = {0xff, 0x7f, 200, 0, 0x77, 0x77, 0xff, 0xff};
    EXPECT(ab_adpcm_decode(wild, 8, 1, 0, out, 9) == 9 && out[4] == INT16_MAX && out[8] == INT16_MIN);
    EXPECT(ab_adpcm_decode(wild, 7, 1, 0, out, 9) == 0 && ab_adpcm_decode(wild, 8, 0, 0, out, 9) == 0);
    EXPECT(ab_adpcm_decode(wild, 8, 1, 9, out, 9) == 0 && ab_adpcm_decode(wild, 8, 1u << 30, 0, out, 9) == 0);
}

int main(int argc, char **argv) {
    ab_store *store;
    EXPECT(argc > 2 && ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_mount(store, argv[1], 0));
    for (int i = 2; i < argc; i++) {
        ab_handle asset = load(store, argv[i]);
        if (ab_get_clip(store, asset)) {
            play_clip(ab_get_clip(store, asset), ab_get_skeleton(store, load(store, "skeleton")));
        } else {
            play_sound(ab_get_audio(store, asset));
        }
    }
    ab_store_destroy(store);
    return 0;
}
