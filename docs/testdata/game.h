/* What the manual's fragments of C take for granted. */
#ifndef GAME_H
#define GAME_H

#include <math.h>

#include "expect.h"

static ab_store *store;

static void mount_pak(const char *path) {
    if (!store) EXPECT(ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_mount(store, path, 0));
}

static ab_handle load(const char *name) {
    ab_handle handle;
    OK(store, ab_load(store, ab_id_of(name), &handle));
    return handle;
}

#endif
