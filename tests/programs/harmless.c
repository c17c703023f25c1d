// What an honest program may do. It prints the first thing that fails, or `done`.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define CHECK(works) if (!(works)) return puts(#works) < 0

static void *name_itself(void *unused) { return (void *)(long)pthread_setname_np(pthread_self(), "worker"); }
static void ignore(int signal) {}

int main(void) {
    char path[4096];
    int pair[2], status, number;
    pthread_t thread;
    void *failed;
    struct rlimit stack;
    cpu_set_t cores;
    CHECK(getuid() != 0 && geteuid() != 0 && getpid() != 1);
    CHECK(!pthread_create(&thread, 0, name_itself, 0) && !pthread_join(thread, &failed) && !failed);
    CHECK(!pthread_getaffinity_np(pthread_self(), sizeof cores, &cores));
    CHECK(!pthread_setaffinity_np(pthread_self(), sizeof cores, &cores));
    CHECK(!getrlimit(RLIMIT_STACK, &stack) && !setrlimit(RLIMIT_STACK, &stack));
    CHECK(tmpfile());
    snprintf(path, sizeof path, "%s/XXXXXX", getenv("TMPDIR"));
    CHECK(mkstemp(path) >= 0 && !chmod(path, 0400) && !utime(path, NULL) && !rename(path, "kept"));
    CHECK(!mkdir("closed", 0700) && !rmdir("closed"));
    CHECK(signal(SIGUSR1, ignore) != SIG_ERR && !raise(SIGUSR1));
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    pid_t child = fork();
    if (!child) _exit(sleep(20));
    CHECK(!kill(child, SIGTERM) && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK(system("true") == 0);
    CHECK(fopen("/dev/urandom", "r") && fopen("/dev/null", "w") && fopen("/proc/self/status", "r"));
    CHECK(fscanf(fopen("/dev/stdin", "r"), "%d", &number) == 1 && fopen("/dev/stderr", "w"));
    fputs("done\n", fopen("/dev/stdout", "w"));
}
