/* Paths. */
#include "file.h"

#include <string.h>

#ifdef _WIN32
#define OTHER_SEPARATORS "\\:"
#else
#define OTHER_SEPARATORS ""
#endif

int abi_path_is_inside(const char *path) {
    if (path[strcspn(path, OTHER_SEPARATORS)] != 0) return 0;
    for (;;) {
        size_t length = strcspn(path, "/");
        if (length > ABI_MAX_ELEMENT || (length <= 2 && strspn(path, ".") == length)) return 0;
        if (path[length] == 0) return 1;
        path += length + 1;
    }
}

const char *abi_file_name(const char *path) {
    for (;;) {
        size_t length = strcspn(path, "/" OTHER_SEPARATORS);
        if (path[length] == 0) return path;
        path += length + 1;
    }
}
