#if defined(_WIN32) && !defined(_WIN32_WINNT)
#define _WIN32_WINNT 0x0601 /* for GetFinalPathNameByHandleW */
#endif

#include "file.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <string.h>
#include <windows.h>

enum { LONGEST_PATH = 32768, MAPPING_GRANULARITY = 65536 };

static ab_result cannot(abi_host *host, const char *verb, const char *name, DWORD error, const char *advice) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: no such file%s", verb, name, advice);
    case ERROR_ACCESS_DENIED: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: permission denied", verb, name);
    case ERROR_SHARING_VIOLATION: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: another program is using it", verb, name);
    case ERROR_INVALID_HANDLE: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: the descriptor is not open", verb, name);
    case ERROR_NO_UNICODE_TRANSLATION: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: the path is not UTF-8", verb, name);
    case ERROR_NOT_ENOUGH_MEMORY: return ABI_FAIL(host, AB_ERROR_MEMORY, "cannot %s %s: out of address space", verb, name);
    default: return ABI_FAIL(host, AB_ERROR_IO, "cannot %s %s: Windows error %lu", verb, name, (unsigned long)error);
    }
}

/* Takes the handle, or closes it. */
static ab_result measure(abi_host *host, const char *name, HANDLE handle, int may_be_folder, abi_file *file) {
    BY_HANDLE_FILE_INFORMATION status;
    ab_result result = AB_OK;
    int on_disk = GetFileType(handle) == FILE_TYPE_DISK;
    if (on_disk && !GetFileInformationByHandle(handle, &status)) {
        result = cannot(host, "measure", name, GetLastError(), "");
    } else if (on_disk && (may_be_folder || !(status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))) {
        file->kind = status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? ABI_FOLDER : ABI_REGULAR;
        file->system.handle = handle;
        file->size = (uint64_t)status.nFileSizeHigh << 32 | status.nFileSizeLow;
    } else {
        result = ABI_FAIL(host, AB_ERROR_IO, "cannot open %s: it is not a regular file", name);
    }
    if (result != AB_OK) CloseHandle(handle);
    return result;
}

/* Sharing lets abuild put a new pak in a mounted one's place. Backup semantics let a
 * folder be opened. */
static HANDLE open_wide(const WCHAR *path) {
    return CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

/* A path as long as MAX_PATH needs \\?\ before its full form, unless both the game's
 * manifest and the machine's registry say otherwise. */
static HANDLE open_of_any_length(abi_host *host, const WCHAR *path) {
    static const WCHAR drive[] = L"\\\\?\\", share[] = L"\\\\?\\UNC";
    enum { DRIVE = sizeof drive / sizeof *drive - 1, SHARE = sizeof share / sizeof *share - 1 };
    DWORD length = GetFullPathNameW(path, 0, NULL, NULL);
    if (length < MAX_PATH) return open_wide(path);
    size_t size = ((size_t)length + SHARE) * sizeof(WCHAR);
    WCHAR *room = abi_allocate(host, size);
    if (!room) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return INVALID_HANDLE_VALUE;
    }
    const WCHAR *start = path; /* if it has such a prefix, or the current folder has just changed */
    WCHAR *full = room + SHARE;
    DWORD written = GetFullPathNameW(path, length, full, NULL);
    if (written > 2 && written < length) {
        if (full[0] != L'\\') {
            start = memcpy(full - DRIVE, drive, DRIVE * sizeof(WCHAR));
        } else if (full[2] != L'?' && full[2] != L'.') {
            start = memcpy(full + 1 - SHARE, share, SHARE * sizeof(WCHAR));
        }
    }
    HANDLE handle = open_wide(start);
    DWORD error = GetLastError();
    abi_free(host, room, size);
    SetLastError(error);
    return handle;
}

ab_result abi_file_open(abi_host *host, const char *path, abi_file *file) {
    file->kind = ABI_CLOSED;
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    if (length <= 0) return cannot(host, "open", path, GetLastError(), "");
    WCHAR *wide = abi_allocate(host, (size_t)length * sizeof *wide);
    if (!wide) return AB_ERROR_MEMORY;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    HANDLE handle = open_of_any_length(host, wide);
    DWORD error = GetLastError();
    abi_free(host, wide, (size_t)length * sizeof *wide);
    if (handle == INVALID_HANDLE_VALUE) return cannot(host, "open", path, error, "");
    return measure(host, path, handle, 1, file);
}

ab_result abi_file_duplicate(abi_host *host, const char *name, int descriptor, abi_file *file) {
    HANDLE self = GetCurrentProcess(), copy;
    file->kind = ABI_CLOSED;
    intptr_t handle = descriptor < 0 ? -1 : _get_osfhandle(descriptor);
    if (handle == -1 || handle == -2) return cannot(host, "open", name, ERROR_INVALID_HANDLE, "");
    if (!DuplicateHandle(self, (HANDLE)handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
        return cannot(host, "open", name, GetLastError(), "");
    }
    return measure(host, name, copy, 0, file);
}

typedef struct wide_paths {
    WCHAR asked[LONGEST_PATH], reached[LONGEST_PATH];
} wide_paths;

/* The folder's final path starts with \\?\, after which Windows reads no name as a
 * device's. Asking the open file where it is shows any link that was followed. */
static ab_result open_below(abi_host *host, const char *name, const abi_file *folder, const char *path, const char *advice,
                            wide_paths *paths, abi_file *file) {
    DWORD prefix = GetFinalPathNameByHandleW(folder->system.handle, paths->asked, LONGEST_PATH, 0);
    if (prefix == 0 || prefix >= LONGEST_PATH - 1) return cannot(host, "open", name, GetLastError(), advice);
    if (paths->asked[prefix - 1] != L'\\') paths->asked[prefix++] = L'\\';
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, paths->asked + prefix, (int)(LONGEST_PATH - prefix)) <= 0) {
        return cannot(host, "open", name, GetLastError(), advice);
    }
    for (WCHAR *c = paths->asked + prefix; *c; c++) {
        if (*c == L'/') *c = L'\\';
    }
    HANDLE handle = open_wide(paths->asked);
    if (handle == INVALID_HANDLE_VALUE) return cannot(host, "open", name, GetLastError(), advice);
    DWORD length = GetFinalPathNameByHandleW(handle, paths->reached, LONGEST_PATH, 0);
    if (length > prefix && length < LONGEST_PATH && memcmp(paths->asked, paths->reached, prefix * sizeof(WCHAR)) == 0) {
        return measure(host, name, handle, 0, file);
    }
    CloseHandle(handle);
    return ABI_FAIL(host, AB_ERROR_IO, "cannot open %s: it is a link, which leads out of the folder: copy it there", name);
}

ab_result abi_file_open_inside(abi_host *host, const char *name, const abi_file *folder, const char *path,
                               const char *advice, abi_file *file) {
    file->kind = ABI_CLOSED;
    wide_paths *paths = abi_allocate(host, sizeof *paths);
    if (!paths) return AB_ERROR_MEMORY;
    ab_result result = open_below(host, name, folder, path, advice, paths, file);
    abi_free(host, paths, sizeof *paths);
    return result;
}

void abi_file_close(abi_file *file) {
    if (file->kind != ABI_CLOSED) CloseHandle(file->system.handle);
    file->kind = ABI_CLOSED;
}

ab_result abi_file_map(abi_host *host, const char *name, const abi_file *file, uint64_t offset, size_t size,
                       abi_window *window) {
    size_t before = (size_t)(offset % MAPPING_GRANULARITY);
    uint64_t start = offset - before;
    HANDLE section = CreateFileMappingW(file->system.handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!section) return cannot(host, "map", name, GetLastError(), "");
    void *view = MapViewOfFile(section, FILE_MAP_READ, (DWORD)(start >> 32), (DWORD)start, before + size);
    DWORD error = GetLastError();
    CloseHandle(section);
    if (!view) return cannot(host, "map", name, error, "");
    *window = (abi_window){(const uint8_t *)view + before, size, ABI_MAPPED, view, before + size};
    return AB_OK;
}

void abi_file_unmap(void *view, size_t size) {
    (void)size;
    UnmapViewOfFile(view);
}

ab_result abi_file_read(abi_host *host, const char *name, const abi_file *file, uint64_t offset, uint8_t *out,
                        size_t size) {
    const size_t most = (size_t)1 << 24;
    for (size_t done = 0; done < size;) {
        OVERLAPPED at;
        DWORD got = 0;
        memset(&at, 0, sizeof at);
        at.Offset = (DWORD)(offset + done);
        at.OffsetHigh = (DWORD)((offset + done) >> 32);
        if (!ReadFile(file->system.handle, out + done, (DWORD)(size - done < most ? size - done : most), &got, &at) &&
            GetLastError() != ERROR_HANDLE_EOF) {
            return cannot(host, "read", name, GetLastError(), "");
        }
        if (got == 0) return ABI_FAIL(host, AB_ERROR_IO, "%s changed while it was read: try again", name);
        done += got;
    }
    return AB_OK;
}
#endif
