#include "check.h"

/* The times themselves are not read: in any order, a search of them stays in range. */
static const char *track_fault(const ab_track *track) {
    uint64_t per_key = (uint64_t)track->components * (track->interpolation == AB_INTERPOLATION_CUBIC ? 3 : 1);
    uint32_t width = track->property == AB_TRACK_PROPERTY_ROTATION ? 4 : 3;
    if (track->property == AB_TRACK_PROPERTY_WEIGHTS ? track->components == 0 : track->components != width) {
        return "Track.components";
    }
    if (track->times.count == 0) return "Track.times";
    if (track->values.count % per_key || track->values.count / per_key != track->times.count) return "Track.values";
    return NULL;
}

const char *abi_clip_fault(const ab_clip *clip) {
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < clip->tracks.count; i++) fault = track_fault(&ab_clip_tracks(clip)[i]);
    return fault;
}
