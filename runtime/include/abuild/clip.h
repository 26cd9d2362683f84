/* Code generated from clip.schema. DO NOT EDIT. */
#ifndef ABUILD_CLIP_SCHEMA_H
#define ABUILD_CLIP_SCHEMA_H

#include "versions.h"

typedef struct ab_track ab_track;
typedef struct ab_clip ab_clip;

/* What a track moves. */
typedef uint8_t ab_track_property;
#define AB_TRACK_PROPERTY_TRANSLATION 1u
/* a quaternion: x, y, z, w */
#define AB_TRACK_PROPERTY_ROTATION 2u
#define AB_TRACK_PROPERTY_SCALE 3u
/* of the morph targets of the node's mesh */
#define AB_TRACK_PROPERTY_WEIGHTS 4u

/* How a track runs from one key to the next, as glTF defines it. */
typedef uint8_t ab_interpolation;
#define AB_INTERPOLATION_STEP 1u
/* spherical, and the short way, for a rotation */
#define AB_INTERPOLATION_LINEAR 2u
/* each key has three values: in-tangent, value and out-tangent */
#define AB_INTERPOLATION_CUBIC 3u

/* One property of one node over time. It holds its first value before its first
 * key, and its last after its last. */
struct AB_ALIGNED_8 ab_track {
    /* the id of a prefab's node or a skeleton's bone */
    uint64_t target;
    /* the name that target is the hash of */
    ab_pointer name;
    ab_track_property property;
    ab_interpolation interpolation;
    uint8_t pad18_[2];
    /* floats in one value */
    uint32_t components;
    /* seconds, rising from 0 or later; at least one */
    ab_pointer times;
    /* key by key */
    ab_pointer values;
};
AB_ASSERT_SIZE(ab_track, 40);
AB_ASSERT_ALIGNMENT(ab_track, 8);
AB_ASSERT_OFFSET(ab_track, target, target, 0);
AB_ASSERT_OFFSET(ab_track, name, name, 8);
AB_ASSERT_OFFSET(ab_track, property, property, 16);
AB_ASSERT_OFFSET(ab_track, interpolation, interpolation, 17);
AB_ASSERT_OFFSET(ab_track, components, components, 20);
AB_ASSERT_OFFSET(ab_track, times, times, 24);
AB_ASSERT_OFFSET(ab_track, values, values, 32);

/* An animation. It plays on any prefab or skeleton with the same names of nodes. */
struct ab_clip {
    /* the time of the source's last key, in seconds */
    float duration;
    /* The farthest, in metres, that dropping keys moved any point of the model
     * that the clip came with, at any time. */
    float tolerance;
    /* by target and then property */
    ab_pointer tracks;
    /* the source's, as JSON; or empty */
    ab_pointer extras;
};
#define AB_CLIP_MAGIC 0x504c4341u
#define AB_CLIP_VERSION 1u
AB_ASSERT_SIZE(ab_clip, 24);
AB_ASSERT_ALIGNMENT(ab_clip, 4);
AB_ASSERT_OFFSET(ab_clip, duration, duration, 0);
AB_ASSERT_OFFSET(ab_clip, tolerance, tolerance, 4);
AB_ASSERT_OFFSET(ab_clip, tracks, tracks, 8);
AB_ASSERT_OFFSET(ab_clip, extras, extras, 16);

static inline const char *ab_track_name(const ab_track *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const float *ab_track_times(const ab_track *v) {
    return (const float *)ab_pointer_data(&v->times);
}

static inline const float *ab_track_values(const ab_track *v) {
    return (const float *)ab_pointer_data(&v->values);
}

static inline const ab_track *ab_clip_tracks(const ab_clip *v) {
    return (const ab_track *)ab_pointer_data(&v->tracks);
}

static inline const char *ab_clip_extras(const ab_clip *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline int ab_validate_track_property(ab_validator *c, const ab_track_property *v);
static inline int ab_validate_interpolation(ab_validator *c, const ab_interpolation *v);
static inline int ab_validate_track(ab_validator *c, const ab_track *v);
static inline int ab_validate_clip(ab_validator *c, const ab_clip *v);

static inline int ab_validate_track_property(ab_validator *c, const ab_track_property *v) {
    (void)c;
    switch (*v) {
    case AB_TRACK_PROPERTY_TRANSLATION:
    case AB_TRACK_PROPERTY_ROTATION:
    case AB_TRACK_PROPERTY_SCALE:
    case AB_TRACK_PROPERTY_WEIGHTS:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_interpolation(ab_validator *c, const ab_interpolation *v) {
    (void)c;
    switch (*v) {
    case AB_INTERPOLATION_STEP:
    case AB_INTERPOLATION_LINEAR:
    case AB_INTERPOLATION_CUBIC:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_track(ab_validator *c, const ab_track *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Track.name");
    ab_leave(c);
    if (!ab_validate_track_property(c, &v->property)) return ab_invalid(c, "Track.property");
    if (!ab_validate_interpolation(c, &v->interpolation)) return ab_invalid(c, "Track.interpolation");
    if (!ab_enter_pointer(c, &v->times, AB_SHAPE_ARRAY, 4, 16)) return ab_invalid(c, "Track.times");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->values, AB_SHAPE_ARRAY, 4, 16)) return ab_invalid(c, "Track.values");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_clip(ab_validator *c, const ab_clip *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->tracks, AB_SHAPE_ARRAY, 40, 8)) return ab_invalid(c, "Clip.tracks");
    {
        const ab_track *p1 = (const ab_track *)c->target;
        for (size_t i2 = 0; i2 < v->tracks.count; i2++) {
            if (!ab_validate_track(c, &p1[i2])) return ab_invalid(c, "Clip.tracks");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Clip.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_clip(ab_validator *c, const void *root) {
    return ab_validate_clip(c, (const ab_clip *)root);
}

static inline const ab_asset_type *ab_type_of_clip(void) {
    static const ab_asset_type type = {
        "clip", AB_CLIP_MAGIC, AB_CLIP_VERSION, 24,
        ab_validate_root_of_clip, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
