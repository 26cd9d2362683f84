#ifndef WHOLE_FILE_H
#define WHOLE_FILE_H

#include "expect.h"

typedef struct whole_file {
    uint8_t *bytes; /* the caller's to free */
    size_t size;
} whole_file;

/* The file must not be empty. */
static inline whole_file read_whole_file(const char *path) {
    FILE *f = fopen(path, "rb");
    EXPECT(f && fseek(f, 0, SEEK_END) == 0);
    long size = ftell(f);
    EXPECT(size > 0 && fseek(f, 0, SEEK_SET) == 0);
    whole_file file = {malloc((size_t)size), (size_t)size};
    EXPECT(file.bytes && fread(file.bytes, 1, file.size, f) == file.size && fclose(f) == 0);
    return file;
}

#endif
