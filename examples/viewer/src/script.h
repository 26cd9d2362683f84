/* A timeline in text, which moves nodes, plays clips and starts sounds. All that it
 * does is a function of the time, so a new script takes over at once. */
#ifndef VIEWER_SCRIPT_H
#define VIEWER_SCRIPT_H

#include <stdbool.h>

#include "maths.h"

enum verb { MOVE, PLAY, SOUND };

struct command {
    double time;
    enum verb verb;
    const char *name; /* of a node or a sound */
    const char *clip;
    vec3 place;
    float volume;
    ab_handle sound; /* held */
};

struct script {
    char *text;               /* which the commands point into */
    struct command *commands; /* by time */
    size_t count;
    double period; /* 0 if it does not repeat */
};

/* Replaces the script with the one in some bytes. One with a mistake is reported, and
 * leaves the old. */
void script_read(struct script *script, ab_store *store, const char *file, const void *bytes, size_t size);

void script_free(struct script *script, ab_store *store);

/* Puts a node where the script has it, facing the way that it goes. */
void script_move(const struct script *script, const ab_prefab_node *node, double time, ab_transform *transform);

/* The last clip that was started on a node, or NULL, and how long ago. */
const char *script_clip(const struct script *script, const char *node, double time, double *elapsed);

#endif
