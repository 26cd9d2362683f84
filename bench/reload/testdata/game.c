/* game PAK NAME: holds an asset, and prints what hot reload does until it is killed. Its
 * frames take a millisecond, so that waiting for the next adds little to a time. */
#include <poll.h>
#include <stdio.h>

#include "abuild.h"

static void on_change(void *user, const ab_change *change) {
    int swapped = change->kind == AB_CHANGE_REPLACED && ab_get_texture(user, change->handle);
    printf("%s %s\n", swapped ? "swapped" : "unexpected", change->name);
}

static void on_errors(void *user, const char *text) {
    (void)user;
    printf("errors %s\n", text);
}

static void on_state(void *user, ab_reload_state state, const char *detail) {
    (void)user;
    (void)detail;
    if (state == AB_RELOAD_CONNECTED) printf("connected\n");
}

int main(int argc, char **argv) {
    ab_store *store;
    ab_handle held;
    if (argc != 3 || ab_store_create(NULL, &store) != AB_OK) return 2;
    const ab_reload_options options = {.on_change = on_change, .on_errors = on_errors, .on_state = on_state, .user = store};
    if (ab_mount(store, argv[1], 0) != AB_OK || ab_load(store, ab_id_of(argv[2]), &held) != AB_OK ||
        ab_reload_connect(store, &options) != AB_OK) {
        printf("%s\n", ab_store_error(store));
        return 1;
    }
    while (fflush(stdout) == 0) {
        ab_frame_done(store, ab_update(store));
        poll(NULL, 0, 1);
    }
    return 1;
}
