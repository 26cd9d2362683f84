/* Vectors, and the matrices that the runtime does not make. */
#ifndef VIEWER_MATHS_H
#define VIEWER_MATHS_H

#include <math.h>

#include "abuild.h"

#define PI 3.14159265f

typedef struct vec3 {
    float x, y, z;
} vec3;

struct sphere {
    vec3 center;
    float radius;
};

static inline vec3 vec3_of(const float *v) { return (vec3){v[0], v[1], v[2]}; }
static inline vec3 scaled(vec3 v, float s) { return (vec3){v.x * s, v.y * s, v.z * s}; }
static inline vec3 moved(vec3 v, vec3 way, float s) {
    return (vec3){v.x + way.x * s, v.y + way.y * s, v.z + way.z * s};
}
static inline vec3 minus(vec3 a, vec3 b) { return moved(a, b, -1); }
static inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float length(vec3 v) { return sqrtf(dot(v, v)); }
static inline vec3 unit(vec3 v) { return length(v) > 0 ? scaled(v, 1 / length(v)) : (vec3){0, 1, 0}; }
static inline float clamped(float v, float low, float high) { return fminf(fmaxf(v, low), high); }

static inline vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vec3 column(const ab_matrix *m, size_t i) { return vec3_of(&m->m[4 * i]); }

static inline vec3 transformed(const ab_matrix *m, vec3 p) {
    return moved(moved(moved(column(m, 3), column(m, 0), p.x), column(m, 1), p.y), column(m, 2), p.z);
}

static inline ab_matrix identity(void) { return (ab_matrix){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}; }

/* The matrix that gives a point's offset from origin, dotted with each of x, y and z. */
static inline ab_matrix measuring(vec3 origin, vec3 x, vec3 y, vec3 z) {
    return (ab_matrix){
        {x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0, -dot(origin, x), -dot(origin, y), -dot(origin, z), 1}};
}

#endif
