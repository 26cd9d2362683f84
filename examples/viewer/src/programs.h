/* The GPU's programs: from a pak where one has them, and else from built-in text. */
#ifndef VIEWER_PROGRAMS_H
#define VIEWER_PROGRAMS_H

#include <stdbool.h>

#include "abuild.h"
#include "gl.h"

enum program { FLAT, PRESENT, SHADOW, SKY, SURFACE, PROGRAM_COUNT };

/* Where each sampler reads. A material's five come first, in the order of their roles. */
enum unit {
    MATERIAL_UNITS = 5,
    JOINTS_UNIT = 5,
    SHADOWS_UNIT,
    PANORAMA_UNIT,
    CUBE_UNIT,
    LIGHT_UNIT,
    DEPTHS_UNIT,
    UPLOAD_UNIT
};

enum block { FRAME_BLOCK, DRAW_BLOCK };

struct programs {
    GLuint linked[PROGRAM_COUNT];
    ab_handle cooked[PROGRAM_COUNT]; /* held, so that a save reaches them */
    bool faulty;                     /* the last link reported a problem */
};

/* The files of shaders/, ended by a NULL name. CMake writes this. */
extern const struct shader_source { const char *name, *text; } shader_sources[];

/* Links them all, or links them again. One that fails is reported, and leaves the old. */
void programs_link(struct programs *programs, ab_store *store);

#endif
