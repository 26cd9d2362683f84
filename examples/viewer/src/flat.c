#include "flat.h"

#include <math.h>
#include <stb/stb_easy_font.h>
#include <string.h>

struct vertex {
    float x, y, u, v;
    float source; /* see shaders/flat.glsl */
    uint8_t color[4];
};

void flat_init(struct flat *flat) {
    glGenVertexArrays(1, &flat->vertex_array);
    glGenBuffers(1, &flat->buffer);
    glBindVertexArray(flat->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, flat->buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(struct vertex), (void *)offsetof(struct vertex, x));
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(struct vertex),
                          (void *)offsetof(struct vertex, color));
    glVertexAttribPointer(2, 1, GL_FLOAT, GL_FALSE, sizeof(struct vertex), (void *)offsetof(struct vertex, source));
    for (GLuint location = 0; location < 3; location++) glEnableVertexAttribArray(location);
}

void flat_begin(struct flat *flat, GLuint program, int width, int height) {
    flat->width = (float)width;
    flat->height = (float)height;
    glViewport(0, 0, width, height);
    glUseProgram(program);
    glBindVertexArray(flat->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, flat->buffer);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glEnable(GL_BLEND);
}

/* last is the vertex at the bottom right, but for its place. */
static void draw(const struct flat *flat, struct rectangle area, struct vertex last) {
    struct vertex corners[4];
    for (int i = 0; i < 4; i++) {
        float across = i & 1 ? 1 : 0, down = i & 2 ? 1 : 0;
        corners[i] = last;
        corners[i].x = 2 * (area.x + across * area.width) / flat->width - 1;
        corners[i].y = 1 - 2 * (area.y + down * area.height) / flat->height;
        corners[i].u *= across;
        corners[i].v *= down;
    }
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STREAM_DRAW);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void flat_fill(const struct flat *flat, struct rectangle area, uint32_t color) {
    draw(flat, area, (struct vertex){.color = {color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255}});
}

void flat_texture(const struct flat *flat, struct rectangle area, const ab_texture *texture) {
    int is_light = texture->flags & AB_TEXTURE_FLAGS_SRGB || texture->usage == AB_TEXTURE_USAGE_HDR;
    draw(flat, area,
         (struct vertex){.u = (float)texture->content_width / (float)texture->width,
                         .v = (float)texture->content_height / (float)texture->height,
                         .source = is_light ? 2 : 1});
}

static void draw_letter(const struct flat *flat, char *letter, float x, float y, float zoom) {
    struct {
        float x, y, z;
        uint8_t color[4];
    } quads[32][4];
    int count = stb_easy_font_print(0, 0, letter, NULL, quads, sizeof quads);
    for (int i = 0; i < count; i++) {
        struct rectangle stroke = {x + zoom * quads[i][0].x, y + zoom * quads[i][0].y,
                                   zoom * (quads[i][2].x - quads[i][0].x), zoom * (quads[i][2].y - quads[i][0].y)};
        flat_fill(flat, stroke, 0xffffffff);
    }
}

void flat_alert(const struct flat *flat, const char *text) {
    const float zoom = flat->width < 800 ? 1 : 2, margin = 6 * zoom, line = 12 * zoom;
    for (int row = 0; *text && (float)row * line < flat->height; row++) {
        float x = margin, y = (float)row * line;
        flat_fill(flat, (struct rectangle){0, y, flat->width, line}, 0x900000e0);
        do {
            /* The font has only ASCII. */
            char letter[2] = {'?', 0};
            if (*text == '\n') break;
            if (*text >= ' ' && *text <= '~') letter[0] = *text;
            draw_letter(flat, letter, x, y + 2 * zoom, zoom);
            x += zoom * (float)stb_easy_font_width(letter);
        } while (*++text && x < flat->width - 2 * margin);
        text += *text == '\n';
    }
    (void)stb_easy_font_spacing, (void)stb_easy_font_height; /* static, and not needed */
}
