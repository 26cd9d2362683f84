/* Saves what the viewer shows and plays. */
#ifndef VIEWER_CAPTURE_H
#define VIEWER_CAPTURE_H

#include "viewer.h"

/* Writes the frame that was just drawn to --png, and the sound from then on to --wav,
 * each in one step. It reports a failure. */
bool capture(struct viewer *viewer);

#endif
