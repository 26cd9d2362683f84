/* viewer-headless: draws with OSMesa, which needs no display and no GPU. With --watch it
 * stays, and saves the same moment again after each change. */
#define _POSIX_C_SOURCE 200809L
#include "gl.h"

#include <GL/osmesa.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "capture.h"
#include "problems.h"

static bool run(struct viewer *v) {
    const struct options *o = &v->options;
    const struct timespec pause = {.tv_nsec = 20000000};
    int frames = o->frames ? o->frames : o->watch ? -1 : 1;
    for (int drawn = 0; drawn != frames;) {
        double time = o->time + (o->watch ? 0 : drawn / 30.0);
        if (!viewer_update(v, time, true) && o->watch && drawn > 0) {
            nanosleep(&pause, NULL);
            continue;
        }
        viewer_draw(v);
        if (!capture(v)) return false;
        drawn++;
    }
    return !*problems_text();
}

int main(int argc, char **argv) {
    static const int attributes[] = {OSMESA_FORMAT,
                                     OSMESA_RGBA,
                                     OSMESA_PROFILE,
                                     OSMESA_CORE_PROFILE,
                                     OSMESA_CONTEXT_MAJOR_VERSION,
                                     3,
                                     OSMESA_CONTEXT_MINOR_VERSION,
                                     3,
                                     0};
    struct options options = options_parse(argc, argv);
    if (!options.png && !options.wav) {
        fputs("give --png FILE or --wav FILE, since there is no window\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);

    void *pixels = resized(NULL, (size_t)options.width * (size_t)options.height, 4);
    OSMesaContext context = OSMesaCreateContextAttribs(attributes, NULL);
    bool ok = context && OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, options.width, options.height);
    if (ok) {
        struct viewer viewer;
        ok = viewer_open(&viewer, &options) && run(&viewer);
        viewer_close(&viewer);
    } else {
        fputs("this OSMesa has no OpenGL 3.3: install one with llvmpipe\n", stderr);
    }
    if (context) OSMesaDestroyContext(context);
    free(pixels);
    return !ok;
}
