#define _POSIX_C_SOURCE 200809L
#include "capture.h"

#include <errno.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mixer.h"
#include "problems.h"

static void write_bytes(void *file, void *bytes, int size) { fwrite(bytes, 1, (size_t)size, file); }

static bool write_png(struct viewer *v, FILE *file) {
    int width = v->options.width, height = v->options.height;
    uint8_t *pixels = resized(NULL, (size_t)width * (size_t)height, 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    stbi_flip_vertically_on_write(1);
    bool ok = stbi_write_png_to_func(write_bytes, file, width, height, 3, pixels, 3 * width);
    free(pixels);
    return ok;
}

static void write_little(FILE *file, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++) fputc((int)(value >> 8 * i & 255), file);
}

static bool write_wav(struct viewer *v, FILE *file) {
    enum { FRAMES = 2 * MIX_RATE, SAMPLES = FRAMES * MIX_CHANNELS, FRAME_BYTES = 2 * MIX_CHANNELS };
    int16_t *samples = resized(NULL, SAMPLES, sizeof *samples);
    viewer_mix(v, (uint64_t)(v->world.time * MIX_RATE), samples, FRAMES);
    fputs("RIFF", file);
    write_little(file, 36 + FRAMES * FRAME_BYTES, 4);
    fputs("WAVEfmt ", file);
    write_little(file, 16, 4);
    write_little(file, 1, 2); /* PCM */
    write_little(file, MIX_CHANNELS, 2);
    write_little(file, MIX_RATE, 4);
    write_little(file, MIX_RATE * FRAME_BYTES, 4);
    write_little(file, FRAME_BYTES, 2);
    write_little(file, 16, 2);
    fputs("data", file);
    write_little(file, FRAMES * FRAME_BYTES, 4);
    for (int i = 0; i < SAMPLES; i++) write_little(file, (uint16_t)samples[i], 2);
    free(samples);
    return true;
}

static bool save(struct viewer *v, const char *path, bool (*write)(struct viewer *, FILE *)) {
    if (!path) return true;
    /* A device, a pipe or a link is written through, and not replaced. */
    struct stat status;
    bool replace = lstat(path, &status) != 0 || S_ISREG(status.st_mode);
    size_t size = strlen(path) + sizeof ".part";
    char *draft = resized(NULL, size, 1);
    snprintf(draft, size, replace ? "%s.part" : "%s", path);

    FILE *file = fopen(draft, "wb");
    bool ok = file && write(v, file) && !ferror(file);
    if (file && fclose(file) != 0) ok = false;
    if (ok && replace) ok = rename(draft, path) == 0;
    if (!ok) problem("cannot write %s: %s", path, strerror(errno));
    if (!ok && replace) remove(draft);
    free(draft);
    return ok;
}

bool capture(struct viewer *v) {
    if (!save(v, v->options.png, write_png) || !save(v, v->options.wav, write_wav)) return false;
    printf("drew %s: %zu cells, %zu meshes, %zu triangles\n", name_of(v->store, v->subject), v->cells,
           v->world.item_count, v->renderer.triangles);
    return true;
}
