// Stands in for gcc.exe or g++.exe of m2w64-gcc, which is version 5. It runs the real one, REAL, asking for the latest
// standards that it knows in place of those that `judge` asks for, and leaving out a warning that it lacks.
#include <string.h>
#include <windows.h>

static void replace(char *line, const char *wanted, const char *known) {
    char *found = strstr(line, wanted);
    if (!found) return;
    memset(found, ' ', strlen(wanted));
    memcpy(found, known, strlen(known));
}

int main(void) {
    char path[MAX_PATH + sizeof REAL];
    GetModuleFileNameA(NULL, path, MAX_PATH);
    strcpy(strrchr(path, '\\') + 1, REAL);

    char *line = strdup(GetCommandLineA());
    replace(line, "-std=gnu17", "-std=gnu11");
    replace(line, "-std=gnu++20", "-std=gnu++1z");
    replace(line, "-Wmisleading-indentation", "");

    STARTUPINFOA start;
    GetStartupInfoA(&start);
    PROCESS_INFORMATION compiler;
    if (!CreateProcessA(path, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &compiler)) return 127;
    WaitForSingleObject(compiler.hProcess, INFINITE);
    DWORD code = 127;
    GetExitCodeProcess(compiler.hProcess, &code);
    return code;
}
