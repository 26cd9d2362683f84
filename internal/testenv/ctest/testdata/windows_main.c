/* Runs before a test program's main on Windows, to give it UTF-8 arguments and
 * streams that leave line ends alone. */
#ifdef _WIN32
#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

int __real_main(int argc, char **argv);

int __wrap_main(void) {
    int argc;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    char **argv = calloc((size_t)argc + 1, sizeof *argv);
    for (int i = 0; i < argc; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        argv[i] = malloc((size_t)size);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, argv[i], size, NULL, NULL);
    }
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);
    return __real_main(argc, argv);
}
#else
typedef int only_for_windows;
#endif
