/* A game that calls hot reload, in a build without it. */
#include "expect.h"

int main(void) {
    const ab_reload_options options = {.file = "no such file"};
    ab_store *store;
    EXPECT(ab_store_create(NULL, &store) == AB_OK);
    EXPECT(ab_reload_connect(store, &options) == AB_ERROR_UNSUPPORTED);
    EXPECT(strstr(ab_store_error(store), "AB_WITH_HOT_RELOAD"));
    ab_update(store);
    EXPECT(ab_reload_state_of(store) == AB_RELOAD_OFF);
    ab_reload_disconnect(store);
    ab_store_destroy(store);
    return 0;
}
