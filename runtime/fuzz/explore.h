/* Does with a store all that a game might, whatever is mounted in it. */
#ifndef EXPLORE_H
#define EXPLORE_H

#include "heap.h"
#include "use.h"

/* A store that starts no thread, so that an input always takes the same path. */
typedef struct explorer {
    heap heap;
    ab_store *store;
    digest read;
    int refused; /* whether any mount, listing or load failed */
    struct {
        void (*run)(void *job);
        void *job;
    } jobs[256];
    size_t job_count;
} explorer;

/* key may be NULL. */
void explorer_open(explorer *e, int verify_checksums, const ab_public_key *key);

/* Takes a call's result, and returns whether it succeeded. */
int explorer_try(explorer *e, ab_result result);

/* Finds, loads, uses and reads in ranges the assets that are listed, and then destroys
 * the store, which must leave nothing allocated. */
void explore_and_close(explorer *e);

/* Makes the checksums of a pak's header and index fit, as a forger would. */
void mend_checksums(uint8_t *pak, size_t size);

#endif
