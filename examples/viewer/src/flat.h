/* Draws rectangles and text over the screen, in pixels from its top left. */
#ifndef VIEWER_FLAT_H
#define VIEWER_FLAT_H

#include "abuild.h"
#include "gl.h"

struct flat {
    GLuint vertex_array, buffer;
    float width, height;
};

struct rectangle {
    float x, y, width, height;
};

void flat_init(struct flat *flat);

/* Call this before drawing, in each frame. */
void flat_begin(struct flat *flat, GLuint program, int width, int height);

/* A colour is 0xRRGGBBAA. */
void flat_fill(const struct flat *flat, struct rectangle area, uint32_t color);

/* Draws the picture of the texture in unit 0, less its padding. */
void flat_texture(const struct flat *flat, struct rectangle area, const ab_texture *texture);

/* Draws lines of text on a red band across the top. */
void flat_alert(const struct flat *flat, const char *text);

#endif
