// `floor FOLDER COUNT COMMAND...` is the least that a judge can do: for each test it starts the command on N.in,
// and compares what it prints with N.out. It has no limits, no sandbox and no report.
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_test(const char *folder, int test, const char *extension) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", folder, test, extension);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static long read_all(int file, char *buffer, long room) {
    long size = 0;
    for (long got; (got = read(file, buffer + size, room - size)) > 0;) size += got;
    close(file);
    return size;
}

int main(int count, char **words) {
    static char output[1 << 16], answer[1 << 16], *no_environment[1];
    for (int test = 1; count > 3 && test <= atoi(words[2]); test++) {
        int input = open_test(words[1], test, "in"), ends[2], status;
        pid_t child;
        posix_spawn_file_actions_t actions;
        if (pipe(ends)) return 2;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input, 0);
        posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
        if (posix_spawn(&child, words[3], &actions, NULL, words + 3, no_environment)) return 2;
        posix_spawn_file_actions_destroy(&actions);
        close(input);
        close(ends[1]);
        long size = read_all(ends[0], output, sizeof output);
        waitpid(child, &status, 0);
        if (status || size != read_all(open_test(words[1], test, "out"), answer, sizeof answer)) return 1;
        if (memcmp(output, answer, size)) return 1;
    }
}
