#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abuild.h"

#define EXPECT(condition)                                                         \
    do {                                                                          \
        if (!(condition)) {                                                       \
            fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

/* Expects a call on store to succeed. */
#define OK(store, call)                                                        \
    do {                                                                       \
        ab_result result_ = (call);                                            \
        if (result_ != AB_OK) fprintf(stderr, "%s\n", ab_store_error(store)); \
        EXPECT(result_ == AB_OK);                                              \
    } while (0)

#endif
