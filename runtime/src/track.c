/* Finds and samples a clip's tracks. The runtime links no libm, so the square root
 * and the sines of slerp are series. */
#include <string.h>

#include "abuild.h"

const ab_track *ab_clip_find(const ab_clip *clip, uint64_t target, ab_track_property property) {
    for (uint32_t low = 0, high = clip ? clip->tracks.count : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const ab_track *track = &ab_clip_tracks(clip)[middle];
        if (track->target == target && track->property == property) return track;
        if (track->target < target || (track->target == target && track->property < property)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

/* Halving the exponent is within 9%, and each of Newton's steps squares the error. */
static double inverse_root(double x) {
    uint64_t bits;
    double y;
    memcpy(&bits, &x, sizeof bits);
    bits = ((uint64_t)(3 * 1023) << 51) - (bits >> 1);
    memcpy(&y, &bits, sizeof y);
    for (int i = 0; i < 4; i++) y *= 1.5 - 0.5 * x * y * y;
    return y;
}

static double dot(const float *a, const float *b) {
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2] + (double)a[3] * b[3];
}

static void normalize(float *q) {
    double square = dot(q, q), scale = square > 0 ? inverse_root(square) : 0;
    for (int i = 0; i < 4; i++) q[i] = (float)(q[i] * scale);
    if (scale == 0) q[3] = 1;
}

/* sin(u a) / sin(a), as a power series in cos(a) - 1. For a cosine from 0 to 1, each
 * term is under half of the one before. */
static double sine_ratio(double u, double cosine) {
    double term = u, sum = u;
    for (int i = 1; i <= 28 && term * term > 1e-17; i++) {
        term *= (u * u - i * i) / (i * (2 * i + 1)) * (cosine - 1);
        sum += term;
    }
    return sum;
}

/* The last key at or before seconds, or else the first. */
static size_t key_at(const float *times, size_t count, float seconds) {
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(times[middle] <= seconds ? &low : &high) = middle;
    }
    return low;
}

/* from is a key's value, and u is how far the time is towards the next key. */
static void interpolate(const ab_track *track, const float *from, double u, double span, float *out, size_t count) {
    size_t n = track->components;
    if (track->interpolation == AB_INTERPOLATION_CUBIC) {
        const float *leaving = from + n, *entering = from + 2 * n, *to = from + 3 * n;
        double blend = u * u * (3 - 2 * u), a = span * u * (1 - u) * (1 - u), b = span * u * u * (u - 1);
        for (size_t i = 0; i < count; i++) {
            out[i] = (float)((1 - blend) * from[i] + a * leaving[i] + blend * to[i] + b * entering[i]);
        }
        return;
    }
    const float *to = from + n;
    double a = 1 - u, b = u;
    if (track->property == AB_TRACK_PROPERTY_ROTATION) {
        double cosine = dot(from, to), sign = cosine < 0 ? -1 : 1;
        a = sine_ratio(a, sign * cosine);
        b = sine_ratio(b, sign * cosine) * sign;
    }
    for (size_t i = 0; i < count; i++) out[i] = (float)(a * from[i] + b * to[i]);
}

size_t ab_track_sample(const ab_track *track, float seconds, float *value, size_t capacity) {
    if (!track || !value) return 0;
    const float *times = ab_track_times(track);
    size_t n = track->components, count = n < capacity ? n : capacity, key = key_at(times, track->times.count, seconds);
    const float *from = ab_track_values(track) + (track->interpolation == AB_INTERPOLATION_CUBIC ? 3 * key + 1 : key) * n;
    if (track->interpolation == AB_INTERPOLATION_STEP || key + 1 == track->times.count || !(seconds > times[key])) {
        memcpy(value, from, count * sizeof *value);
        return count;
    }
    double span = (double)times[key + 1] - times[key], u = ((double)seconds - times[key]) / span;
    if (track->property == AB_TRACK_PROPERTY_ROTATION) {
        float q[4];
        interpolate(track, from, u, span, q, 4);
        normalize(q);
        memcpy(value, q, count * sizeof *value);
    } else {
        interpolate(track, from, u, span, value, count);
    }
    return count;
}

void ab_clip_apply(const ab_clip *clip, uint64_t target, float seconds, ab_transform *transform) {
    if (!transform) return;
    ab_track_sample(ab_clip_find(clip, target, AB_TRACK_PROPERTY_TRANSLATION), seconds, transform->translation, 3);
    ab_track_sample(ab_clip_find(clip, target, AB_TRACK_PROPERTY_ROTATION), seconds, transform->rotation, 4);
    ab_track_sample(ab_clip_find(clip, target, AB_TRACK_PROPERTY_SCALE), seconds, transform->scale, 3);
}
