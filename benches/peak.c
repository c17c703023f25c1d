// `peak FILE COMMAND...` runs a command, and writes the peak memory in KiB of its largest process to FILE.
// A child's figure starts at its parent's size, so the parent must be as small as this.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    int status;
    struct rusage usage;
    if (count < 3) return 99;
    if (!fork()) _exit(execvp(words[2], words + 2));
    wait3(&status, 0, &usage);
    fprintf(fopen(words[1], "w"), "%ld", usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}
