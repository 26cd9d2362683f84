/* The command line, which both programs share. */
#ifndef VIEWER_OPTIONS_H
#define VIEWER_OPTIONS_H

#include <stdbool.h>

/* What --without leaves out, to show what it adds. */
enum feature { NORMAL_MAPS = 1, CUT_OUTS = 2, SHADOWS = 4, LODS = 8 };

struct options {
    char **paks;
    int pak_count;
    const char *show, *clip, *watch, *png, *wav; /* or NULL */
    int width, height, antialias;
    int frames; /* 0 for no end */
    double time;
    bool has_camera;
    double camera[5]; /* x, y, z, and yaw and pitch in degrees */
    unsigned without;
};

/* Ends the program after --help or a mistake. It reorders argv. */
struct options options_parse(int argc, char **argv);

#endif
