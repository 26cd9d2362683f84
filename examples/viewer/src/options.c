#include "options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: %s [OPTION]... PAK...\n"
                            "Shows a level, model, mesh, texture, atlas or sound. Give bases first, and patches last.\n"
                            "\n"
                            "  --show NAME       the asset; by default the first of the kinds above\n"
                            "  --clip NAME       the animation that models play; by default their first\n"
                            "  --watch FILE      take saves from the `abuild watch` that wrote this file\n"
                            "  --size WxH        in pixels (1200x600)\n"
                            "  --antialias N     samples along each side of a pixel, from 1 to 4 (2)\n"
                            "  --time SECONDS    when to start\n"
                            "  --camera X,Y,Z,YAW,PITCH\n"
                            "                    in metres and degrees; 0,0 looks along -Z\n"
                            "  --without WHAT    normal-maps, cut-outs, shadows or lods\n"
                            "  --png FILE        save the picture\n"
                            "  --wav FILE        save the next two seconds of sound\n"
                            "  --frames N        stop after this many frames\n";

/* Reads exactly count numbers, each from low to high. */
static bool numbers(const char *text, char separator, int count, double low, double high, double *out) {
    for (int i = 0; i < count; i++) {
        char *end;
        out[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? separator : 0) || !(out[i] >= low && out[i] <= high)) return false;
        text = end + 1;
    }
    return true;
}

static bool whole(const char *text, int high, int *out) {
    double value;
    if (!numbers(text, 0, 1, 1, high, &value) || value != floor(value)) return false;
    *out = (int)value;
    return true;
}

static bool leave_out(struct options *o, const char *name) {
    static const char *const features[] = {"normal-maps", "cut-outs", "shadows", "lods"};
    for (unsigned i = 0; i < sizeof features / sizeof *features; i++) {
        if (strcmp(name, features[i]) != 0) continue;
        o->without |= 1u << i;
        return true;
    }
    return false;
}

/* Returns what is wrong with the option, or NULL. */
static const char *set(struct options *o, const char *name, const char *value) {
    const char **text = !strcmp(name, "--show")    ? &o->show
                        : !strcmp(name, "--clip")  ? &o->clip
                        : !strcmp(name, "--watch") ? &o->watch
                        : !strcmp(name, "--png")   ? &o->png
                        : !strcmp(name, "--wav")   ? &o->wav
                                                   : NULL;
    if (text) {
        *text = value;
        return *value ? NULL : "needs a value";
    }
    if (!strcmp(name, "--size")) {
        double size[2];
        if (!numbers(value, 'x', 2, 1, 8192, size)) return "needs a size such as 1200x600, of up to 8192 on a side";
        o->width = (int)size[0];
        o->height = (int)size[1];
        return NULL;
    }
    if (!strcmp(name, "--camera")) {
        o->has_camera = numbers(value, ',', 5, -1e9, 1e9, o->camera);
        return o->has_camera ? NULL : "needs five numbers: X,Y,Z,YAW,PITCH";
    }
    if (!strcmp(name, "--antialias")) return whole(value, 4, &o->antialias) ? NULL : "needs 1, 2, 3 or 4";
    if (!strcmp(name, "--frames")) return whole(value, 1000000000, &o->frames) ? NULL : "needs a count from 1";
    if (!strcmp(name, "--time"))
        return numbers(value, 0, 1, 0, 1e6, &o->time) ? NULL : "needs seconds, from 0 to 1000000";
    if (!strcmp(name, "--without")) return leave_out(o, value) ? NULL : "needs normal-maps, cut-outs, shadows or lods";
    return "is not an option: see --help";
}

struct options options_parse(int argc, char **argv) {
    struct options o = {.paks = argv + 1, .width = 1200, .height = 600, .antialias = 2};
    for (int i = 1; i < argc; i++) {
        char *name = argv[i], *equals = strchr(name, '=');
        if (name[0] != '-') {
            o.paks[o.pak_count++] = name;
            continue;
        }
        if (!strcmp(name, "--help") || !strcmp(name, "-h")) {
            printf(usage, argv[0]);
            exit(0);
        }
        if (equals) *equals = 0;
        const char *mistake = set(&o, name, equals ? equals + 1 : i + 1 < argc ? argv[++i] : "");
        if (mistake) {
            fprintf(stderr, "%s %s\n", name, mistake);
            exit(2);
        }
    }
    if (o.pak_count == 0) {
        fprintf(stderr, usage, argv[0]);
        exit(2);
    }
    return o;
}
