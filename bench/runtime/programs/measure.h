/* What both sides of a comparison share. */
#ifndef MEASURE_H
#define MEASURE_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef struct tally {
    uint64_t bytes, sum;
} tally;

static inline double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

/* Reads every byte, as an upload to the GPU would. It is not inlined, so that both sides
 * run the same instructions. */
__attribute__((noinline)) static void touch(tally *t, const void *data, size_t size) {
    const uint8_t *bytes = (const uint8_t *)data;
    uint64_t sum = 0, word;
    size_t i = 0;
    for (; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        sum += word;
    }
    for (; i < size; i++) sum += bytes[i];
    t->sum += sum;
    t->bytes += size;
}

/* Printing the sum keeps the compiler from dropping the reads. */
static inline int report(double seconds, tally t) {
    return printf("%.9f %llu %llu\n", seconds, (unsigned long long)t.bytes, (unsigned long long)t.sum) < 0;
}

#endif
