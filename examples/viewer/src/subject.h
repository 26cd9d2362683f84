/* Opens the paks, and finds what to show in them. */
#ifndef VIEWER_SUBJECT_H
#define VIEWER_SUBJECT_H

#include "options.h"
#include "scene_types.h"

/* Mounts the paks, and loads the asset to show and the scene that names it, if there is
 * one. It reports a failure. */
bool subject_open(ab_store *store, const struct options *options, ab_handle *subject, ab_handle *scene);

#endif
