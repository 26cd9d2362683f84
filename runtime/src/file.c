/* Maps files, on POSIX and on Windows. */
#ifndef _WIN32
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#endif

#include "host.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static int is_separator(char c) { return c == '/' || c == '\\' || c == ':'; }

static ab_result cannot(abi_host *host, const char *verb, const char *path, DWORD error) {
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND) {
        return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: no such file", verb, path);
    }
    return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: Windows error %lu", verb, path, (unsigned long)error);
}

static ab_result map_open(abi_host *host, const char *path, HANDLE file, abi_mapping *mapping) {
    LARGE_INTEGER size;
    if (!GetFileSizeEx(file, &size)) return cannot(host, "measure", path, GetLastError());
    if (size.QuadPart > PTRDIFF_MAX) return ABI_FAIL(host, AB_ERROR_IO, "%s is too large to map", path);
    if (size.QuadPart == 0) return AB_OK;
    HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section) return cannot(host, "map", path, GetLastError());
    const void *view = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
    DWORD error = GetLastError();
    CloseHandle(section);
    if (!view) return cannot(host, "map", path, error);
    *mapping = (abi_mapping){view, (size_t)size.QuadPart};
    return AB_OK;
}

ab_result abi_map(abi_host *host, const char *path, abi_mapping *mapping) {
    *mapping = (abi_mapping){NULL, 0};
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    if (length <= 0) return ABI_FAIL(host, AB_ERROR_IO, "cannot open %s: the path is not UTF-8", path);
    WCHAR *wide = abi_allocate(host, (size_t)length * sizeof *wide);
    if (!wide) return AB_ERROR_MEMORY;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD error = GetLastError();
    abi_free(host, wide, (size_t)length * sizeof *wide);
    if (file == INVALID_HANDLE_VALUE) return cannot(host, "open", path, error);
    ab_result result = map_open(host, path, file, mapping);
    CloseHandle(file);
    return result;
}

void abi_unmap(abi_mapping mapping) {
    if (mapping.bytes) UnmapViewOfFile(mapping.bytes);
}

#else
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_separator(char c) { return c == '/'; }

/* strerror may use a global buffer, and strerror_r has two signatures. */
static ab_result cannot(abi_host *host, const char *verb, const char *path) {
    switch (errno) {
    case ENOENT: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: no such file", verb, path);
    case EACCES: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: permission denied", verb, path);
    default: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: errno %d", verb, path, errno);
    }
}

static ab_result map_open(abi_host *host, const char *path, int file, abi_mapping *mapping) {
    struct stat status;
    if (fstat(file, &status) != 0) return cannot(host, "measure", path);
    if (!S_ISREG(status.st_mode)) return ABI_FAIL(host, AB_ERROR_IO, "cannot map %s: it is not a regular file", path);
    if (status.st_size > PTRDIFF_MAX) return ABI_FAIL(host, AB_ERROR_IO, "%s is too large to map", path);
    if (status.st_size == 0) return AB_OK;
    void *view = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (view == MAP_FAILED) return cannot(host, "map", path);
    *mapping = (abi_mapping){view, (size_t)status.st_size};
    return AB_OK;
}

ab_result abi_map(abi_host *host, const char *path, abi_mapping *mapping) {
    *mapping = (abi_mapping){NULL, 0};
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return cannot(host, "open", path);
    ab_result result = map_open(host, path, file, mapping);
    close(file);
    return result;
}

void abi_unmap(abi_mapping mapping) {
    if (mapping.bytes) munmap((void *)mapping.bytes, mapping.size);
}
#endif

const char *abi_file_name(const char *path) {
    const char *name = path;
    for (; *path; path++) {
        if (is_separator(*path)) name = path + 1;
    }
    return name;
}
