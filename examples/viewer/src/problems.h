/* What is wrong, kept to be drawn over the scene. */
#ifndef VIEWER_PROBLEMS_H
#define VIEWER_PROBLEMS_H

#include "abuild.h"

/* Prints a problem and keeps it, unless it is kept already. */
void problem(const char *format, ...);

/* Forgets them all. Those that remain are found again by the next frame. */
void problems_clear(void);

/* A line or more for each, or an empty string. */
const char *problems_text(void);

/* A loaded asset's name, for a message. */
const char *name_of(ab_store *store, ab_handle asset);

/* Makes room for count elements in an array, or ends the program. */
void *resized(void *array, size_t count, size_t element_size);

#endif
