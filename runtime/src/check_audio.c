/* A mixer finds its blocks, loops and ranges by these fields. The bytes of Vorbis
 * and MP3 are its decoder's to check. */
#include "check.h"

/* A block has a header of four bytes for each channel, which holds its first frame. */
static const char *adpcm_fault(const ab_audio *audio) {
    uint32_t group = 4 * audio->channels;
    if (audio->block_bytes == 0 || audio->block_bytes % group) return "Audio.block_bytes";
    if (audio->block_frames != (uint64_t)(audio->block_bytes / group - 1) * 8 + 1) return "Audio.block_frames";
    uint64_t blocks = audio->frames / audio->block_frames + (audio->frames % audio->block_frames != 0);
    if (audio->encoded.count % audio->block_bytes || audio->encoded.count / audio->block_bytes != blocks) {
        return "Audio.frames";
    }
    return NULL;
}

static int points_fit(const ab_audio *audio) {
    const ab_audio_seek_point *points = ab_audio_seek_points(audio);
    int pcm = audio->format == AB_AUDIO_FORMAT_PCM16;
    uint64_t size = pcm ? 2 * (uint64_t)audio->samples.count : audio->encoded.count;
    uint64_t unit = pcm ? 2 * audio->channels : audio->format == AB_AUDIO_FORMAT_ADPCM ? audio->block_bytes : 1;
    for (uint32_t i = 0; i < audio->seek_points.count; i++) {
        if (points[i].offset >= size || points[i].offset % unit) return 0;
        if (points[i].frame > audio->frames && points[i].frame - audio->frames > audio->skip_frames) return 0;
        if (i > 0 && (points[i].frame <= points[i - 1].frame || points[i].offset <= points[i - 1].offset)) return 0;
    }
    return 1;
}

const char *abi_audio_fault(const ab_audio *audio) {
    const char *fault = audio->format == AB_AUDIO_FORMAT_ADPCM ? adpcm_fault(audio) : NULL;
    if (fault) return fault;
    if (audio->format == AB_AUDIO_FORMAT_PCM16 && audio->frames != audio->samples.count / audio->channels) {
        return "Audio.frames";
    }
    for (uint32_t i = 0; i < audio->loops.count; i++) {
        const ab_audio_loop *loop = &ab_audio_loops(audio)[i];
        if (loop->start > loop->end || loop->end > audio->frames) return "Audio.loops";
    }
    return points_fit(audio) ? NULL : "Audio.seek_points";
}
