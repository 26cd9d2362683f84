/* A tool for the tests of commands on Windows. Its first argument says what it does:
 *
 *   join OUT IN...    writes its DLL's mark, and then the files
 *   words OUT WORD... writes each word on a line
 *   exit STATUS
 *   stay FILE         starts a copy of itself, and both wait for ever, the copy with FILE locked
 *   FILE.py ...       does the rest, as an interpreter would
 *
 * With MARK defined it is that DLL. */
#ifdef _WIN32
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#ifdef MARK
__declspec(dllexport) int mark(void) { return MARK; }
#else
int mark(void);

static int stay(void) {
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    if (!_wgetenv(L"COPY")) {
        SetEnvironmentVariableW(L"COPY", L"1");
        if (!CreateProcessW(NULL, GetCommandLineW(), NULL, NULL, FALSE, 0, NULL, NULL, &start, &child)) return 1;
    } else {
        HANDLE file = CreateFileW(__wargv[2], GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
        if (file == INVALID_HANDLE_VALUE) return 1;
    }
    Sleep(INFINITE);
    return 0;
}

int wmain(int count, wchar_t **args) {
    if (count > 1 && wcsstr(args[1], L".py")) count--, args++;
    if (count < 3) return 1;
    if (!wcscmp(args[1], L"exit")) return (int)wcstoul(args[2], NULL, 0);
    if (!wcscmp(args[1], L"stay")) return stay();
    FILE *out = _wfopen(args[2], L"ab");
    if (!out) return 1;
    int join = !wcscmp(args[1], L"join");
    if (join) fprintf(out, "%d:", mark());
    for (int i = 3; i < count; i++) {
        char text[1024];
        FILE *in = join ? _wfopen(args[i], L"rb") : NULL;
        if (in) {
            fwrite(text, 1, fread(text, 1, sizeof text, in), out);
            fclose(in);
        } else if (join) {
            return 1;
        } else if (WideCharToMultiByte(CP_UTF8, 0, args[i], -1, text, sizeof text, NULL, NULL)) {
            fprintf(out, "%s\n", text);
        }
    }
    return fclose(out);
}
#endif
#else
typedef int only_for_windows;
#endif
