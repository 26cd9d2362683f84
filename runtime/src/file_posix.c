#ifndef _WIN32
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#if defined(__APPLE__) && !defined(_DARWIN_C_SOURCE)
#define _DARWIN_C_SOURCE /* for O_NOFOLLOW */
#endif
#endif

#include "file.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without O_NONBLOCK, opening a pipe would wait for its writer. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

/* strerror may use a global buffer, and strerror_r has two signatures. */
static ab_result cannot(abi_host *host, const char *verb, const char *name, int error, const char *advice) {
    switch (error) {
    case ENOENT:
    case ENOTDIR: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: no such file%s", verb, name, advice);
    case EACCES: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: permission denied", verb, name);
    case EBADF: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: the descriptor is not open", verb, name);
    case EMFILE: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: too many files are open", verb, name);
    case ENOMEM: return ABI_FAIL(host, AB_ERROR_MEMORY, "cannot %s %s: out of address space or mappings", verb, name);
    default: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: errno %d", verb, name, error);
    }
}

/* Takes the descriptor, or closes it. */
static ab_result measure(abi_host *host, const char *name, int descriptor, int may_be_folder, abi_file *file) {
    struct stat status;
    ab_result result = AB_OK;
    if (fstat(descriptor, &status) != 0) {
        result = cannot(host, "measure", name, errno, "");
    } else if (S_ISREG(status.st_mode) || (may_be_folder && S_ISDIR(status.st_mode))) {
        *file = (abi_file){S_ISREG(status.st_mode) ? ABI_REGULAR : ABI_FOLDER, {descriptor}, (uint64_t)status.st_size};
    } else {
        result = ABI_FAIL(host, AB_ERROR_IO, "cannot open %s: it is not a regular file", name);
    }
    if (result != AB_OK) close(descriptor);
    return result;
}

ab_result abi_file_open(abi_host *host, const char *path, abi_file *file) {
    file->kind = ABI_CLOSED;
    int descriptor = open(path, OPEN_FLAGS);
    if (descriptor < 0) return cannot(host, "open", path, errno, "");
    return measure(host, path, descriptor, 1, file);
}

ab_result abi_file_duplicate(abi_host *host, const char *name, int descriptor, abi_file *file) {
    file->kind = ABI_CLOSED;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return cannot(host, "open", name, errno, "");
    return measure(host, name, copy, 0, file);
}

/* Each element is opened from the one before, so no link can be slipped in between a
 * check and its use. */
ab_result abi_file_open_inside(abi_host *host, const char *name, const abi_file *folder, const char *path,
                               const char *advice, abi_file *file) {
    file->kind = ABI_CLOSED;
    for (int parent = folder->system.descriptor;;) {
        char element[ABI_MAX_ELEMENT + 1];
        size_t length = strcspn(path, "/");
        (void)snprintf(element, sizeof element, "%.*s", (int)length, path);
        int child = openat(parent, element, OPEN_FLAGS | O_NOFOLLOW), error = errno;
        if (parent != folder->system.descriptor) close(parent);
        if (child < 0 && (error == ELOOP || error == EMLINK)) {
            return ABI_FAIL(host, AB_ERROR_IO, "cannot open %s: %s is a link, which could lead out of the folder: copy it there",
                            name, element);
        }
        if (child < 0) return cannot(host, "open", name, error, advice);
        if (path[length] == 0) return measure(host, name, child, 0, file);
        parent = child;
        path += length + 1;
    }
}

void abi_file_close(abi_file *file) {
    if (file->kind != ABI_CLOSED) close(file->system.descriptor);
    file->kind = ABI_CLOSED;
}

ab_result abi_file_map(abi_host *host, const char *name, const abi_file *file, uint64_t offset, size_t size,
                       abi_window *window) {
    size_t before = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    void *view = mmap(NULL, before + size, PROT_READ, MAP_PRIVATE, file->system.descriptor, (off_t)(offset - before));
    if (view == MAP_FAILED) return cannot(host, "map", name, errno, "");
    *window = (abi_window){(const uint8_t *)view + before, size, ABI_MAPPED, view, before + size};
    return AB_OK;
}

void abi_file_unmap(void *view, size_t size) { munmap(view, size); }

ab_result abi_file_read(abi_host *host, const char *name, const abi_file *file, uint64_t offset, uint8_t *out,
                        size_t size) {
    const size_t most = (size_t)1 << 30; /* macOS refuses more than INT_MAX */
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->system.descriptor, out + done, size - done < most ? size - done : most, (off_t)(offset + done));
        if (got == 0) return ABI_FAIL(host, AB_ERROR_IO, "%s changed while it was read: try again", name);
        if (got < 0 && errno != EINTR) return cannot(host, "read", name, errno, "");
        if (got > 0) done += (size_t)got;
    }
    return AB_OK;
}
#endif
